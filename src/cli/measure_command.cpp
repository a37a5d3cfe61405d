#include <cmath>

#include "commands.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/checkpoints.hpp"
#include "phdim/io/points_file.hpp"
#include "phdim/io/recording_file.hpp"
#include "phdim/measure/measures.hpp"
#include "phdim/measure/point_checks.hpp"
#include "phdim/measure/recorder.hpp"
#include "phdim/report/measure_output.hpp"
#include "phdim/run/model_file.hpp"
#include "phdim/run/result.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

struct MeasureArguments {
  fs::path input;
  bool list = false;
  std::optional<fs::path> initial;
  std::optional<std::string> metric;
  std::vector<std::string> measures;
  MeasureOptions options;
  std::string memory_budget = "4GB";
};

Recording record_checkpoints(const CheckpointFolder& folder, Metric metric,
                             const MeasureArguments& arguments, const Execution& execution) {
  // A sketch keeps only Euclidean distances.
  const bool may_sketch = metric == Metric::kEuclidean;
  Recorder recorder({.iterates = folder.size(),
                     .memory_budget = may_sketch ? parse_bytes(arguments.memory_budget) : HUGE_VAL,
                     .seed = arguments.options.seed},
                    execution);
  for (size_t index = 0; index < folder.size(); ++index) {
    const std::vector<NamedTensor> tensors = folder.read(index);
    at_place(folder.path(index).string(), [&] { recorder.add_named(tensors); });
    execution.report("reading checkpoints",
                     static_cast<double>(index + 1) / static_cast<double>(folder.size()));
  }
  return recorder.recording();
}

Measurement of_trajectory(const Recording& recording, Readings readings,
                          std::vector<std::string> notes = {}) {
  const size_t counted = recording.counted_parameters;
  return {recording.weights.rows, counted > 0 ? counted : recording.parameters, std::move(readings),
          recording, std::move(notes)};
}

Measurement measure_input(const MeasureArguments& arguments, const Execution& execution) {
  const fs::path& input = arguments.input;
  const std::optional<Metric> named = metric_if_named(arguments.metric);
  const Metric metric = named.value_or(Metric::kEuclidean);
  arguments.options.validate();
  if (fs::is_directory(input)) {
    if (metric == Metric::kPrecomputed)
      refuse("{}: a folder holds checkpoints, not a distance matrix", input.string());
    const CheckpointFolder folder(input);
    const Recording recording = record_checkpoints(folder, metric, arguments, execution);
    return of_trajectory(
        recording,
        measure_weights(recording, metric, arguments.measures, arguments.options, execution),
        folder.notes());
  }
  if (is_recording_file(input)) {
    if (metric != Metric::kEuclidean)
      refuse("{}: a recording has its own metrics, so leave out --metric", input.string());
    const Recording recording = open_recording(input);
    return at_place(input.string(), [&] {
      return of_trajectory(recording, measure_recording(recording, arguments.measures,
                                                        arguments.options, execution));
    });
  }
  std::vector<std::string> columns;
  const MatrixView given = read_points(input, &columns);
  const PreparedPoints prepared = prepare_points(given, columns);
  const MatrixView& points = prepared.points;
  return at_place(input.string(), [&] {
    return Measurement{
        points.rows, points.columns,
        measure_points(points, named, arguments.measures, arguments.options, execution),
        std::nullopt, prepared.notes};
  });
}

void print_model(const MeasureArguments& arguments, Console& console) {
  if (arguments.metric || !console.report.page.empty())
    refuse(
        "{}: this is one model, which has no --metric or --report; for a trajectory, give the "
        "folder of its checkpoints",
        arguments.input.string());
  const Weights weights = read_model_file(arguments.input, arguments.initial);
  const ModelOptions options{.measures = arguments.measures, .layers = console.json};
  const ModelReadings found = at_place(arguments.input.string() + " (one model)", [&] {
    return measure_model(weights, nullptr, options, console.execution());
  });
  Json json{{"format", 1}};
  json.update(model_columns(found));
  console.print(json, model_text(weights, found));
}

}  // namespace

void add_measure_command(CLI::App& app, Console& console) {
  const auto arguments = std::make_shared<MeasureArguments>();
  CLI::App* command = console.add_command(
      app, "measure", "Measure points, a training trajectory, or the weights of one model");
  command->add_option(
      "file", arguments->input,
      "One point a row as .npy or text, a saved recording, a folder of checkpoints, or "
      "one model as .safetensors");
  command->add_flag("--list", arguments->list, "Name every measure, with its meaning");
  command->add_option("--initial", arguments->initial, "That model before training");
  command->add_option(
      "--metric", arguments->metric,
      "euclidean (the default for points), manhattan, or precomputed for a distance matrix");
  command->add_option("--measures", arguments->measures, "Names from --list, with commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_option("--alpha", arguments->options.alpha,
                      "The power of each edge length (default: 1)");
  command->add_option("--draws", arguments->options.draws,
                      "Subsets at each size (default: 4; 1 is the paper's estimator)");
  command->add_option(
      "--scale", arguments->options.scale,
      "Of the magnitude (default: 1, or for a recording the root of its training samples)");
  command->add_option("--memory-budget", arguments->memory_budget,
                      "Checkpoints that need more are sketched (default: 4GB)");
  command->add_option("--seed", arguments->options.seed, "Of the random draws (default: 0)")
      ->check(CLI::Range(0.0, 1e18).description(""));
  console.add_analysis_options(*command);
  command->callback([arguments, &console] {
    if (arguments->list) return console.print(measure_list_json(), measure_list_text());
    if (arguments->input.empty()) refuse("name the file or folder to measure; see --help");
    console.protect(arguments->input);
    if (is_model_file(arguments->input)) return print_model(*arguments, console);
    if (arguments->initial)
      refuse("{}: --initial goes with one model as .safetensors", arguments->input.string());
    const Measurement result = measure_input(*arguments, console.execution());
    console.print(measurement_json(result), measurement_text(result));
    if (!console.report.page.empty())
      console.save(measurement_report(result, arguments->input.string()));
  });
}

}  // namespace phdim
