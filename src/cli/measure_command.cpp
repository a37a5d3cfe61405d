#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "commands.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/checkpoints.hpp"
#include "phdim/io/points_file.hpp"
#include "phdim/io/recording_file.hpp"
#include "phdim/measure/measures.hpp"
#include "phdim/measure/recorder.hpp"
#include "phdim/report/measure_output.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  fs::path input;
  std::string metric = "euclidean";
  std::vector<std::string> measures;
  MeasureOptions options;
  std::string memory_budget = "4GB";
};

Recording record_checkpoints(const fs::path& folder, const Arguments& arguments,
                             const Execution& execution) {
  const std::vector<fs::path> files = list_checkpoints(folder);
  // A sketch keeps only Euclidean distances.
  const bool may_sketch = metric_named(arguments.metric) == Metric::kEuclidean;
  Recorder recorder({.iterates = files.size(),
                     .memory_budget = may_sketch ? parse_bytes(arguments.memory_budget) : HUGE_VAL,
                     .seed = arguments.options.seed},
                    execution);
  std::string layout;
  for (const fs::path& file : files) {
    const Checkpoint checkpoint = read_checkpoint(file);
    if (recorder.size() == 0) layout = checkpoint.layout;
    if (checkpoint.layout != layout)
      refuse("{}: the names or shapes of its tensors differ from those of {}", file.string(),
             files.front().string());
    at_place(file.string(), [&] { recorder.add(checkpoint.tensors); });
    execution.report("reading checkpoints",
                     static_cast<double>(recorder.size()) / static_cast<double>(files.size()));
  }
  return recorder.recording();
}

Measurement measure_input(const Arguments& arguments, const Execution& execution) {
  const fs::path& input = arguments.input;
  const Metric metric = metric_named(arguments.metric);
  arguments.options.validate();
  Measurement result;
  if (fs::is_directory(input)) {
    if (metric == Metric::kPrecomputed)
      refuse("{}: a folder holds checkpoints, not a distance matrix", input.string());
    const Recording& recording =
        result.recording.emplace(record_checkpoints(input, arguments, execution));
    result.readings =
        measure_weights(recording, metric, arguments.measures, arguments.options, execution);
  } else if (is_recording_file(input)) {
    if (metric != Metric::kEuclidean)
      refuse("{}: a recording has its own metrics, so leave out --metric", input.string());
    const Recording& recording = result.recording.emplace(open_recording(input));
    result.readings = at_place(input.string(), [&] {
      return measure_recording(recording, arguments.measures, arguments.options, execution);
    });
  } else {
    const MatrixView points = read_points(input);
    return {points.rows, points.columns,
            at_place(input.string(),
                     [&] {
                       return measure_points(points, metric, arguments.measures, arguments.options,
                                             execution);
                     }),
            std::nullopt};
  }
  result.points = result.recording->weights.rows;
  result.coordinates = result.recording->parameters;
  return result;
}

}  // namespace

void add_measure_command(CLI::App& app, Console& console) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = console.add_command(
      app, "measure", "Measure the geometry of points or of a training trajectory");
  command
      ->add_option("file", arguments->input,
                   "One point a row as .npy or text, a saved recording, or a folder of checkpoints")
      ->required();
  command->add_option("--metric", arguments->metric,
                      "euclidean (default), manhattan, or precomputed for a distance matrix");
  command
      ->add_option("--measures", arguments->measures,
                   fmt::format("Any of {}", fmt::join(measure_names(), ", ")))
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
    console.protect(arguments->input);
    const Measurement result = measure_input(*arguments, console.execution());
    console.print(measurement_json(result), measurement_text(result));
    if (!console.report.page.empty())
      console.save(measurement_report(result, arguments->input.string()));
  });
}

}  // namespace phdim
