#include <c10/util/Exception.h>
#include <malloc.h>

#include <CLI/CLI.hpp>

#include "phdim/core/error.hpp"
#include "phdim/core/terminal.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/run/data_facts.hpp"
#include "train/baselines.hpp"
#include "train/device.hpp"
#include "train/protocol.hpp"

namespace phdim {
namespace {

DataFacts describe_data(const RunSettings& run, const std::filesystem::path& data_dir,
                        const Execution& execution) {
  try {
    const size_t gpus = usable_gpus(run);
    const Dataset dataset = load_dataset(run, data_dir, execution);
    return {dataset.shape, dataset.fingerprint, dataset.notes, gpus};
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
}

int train_main(int argc, char** argv) {
  std::filesystem::path settings_path;
  std::filesystem::path result_path;
  std::filesystem::path data_dir;
  std::filesystem::path record;
  std::string fingerprint;
  int cores = 0;
  bool check = false;
  CLI::App app(
      "Trains one network and measures its trajectory. `phdim study` starts it for each run.");
  app.set_version_flag(
      "--version", fmt::format("phdim-train {} on LibTorch {}", PHDIM_VERSION, torch_version()));
  app.add_option("settings", settings_path, "A JSON object with the settings of a spec's [run]")
      ->required();
  app.add_option("result", result_path, "The JSON file to write")->required();
  app.add_option("--data-dir", data_dir, "A folder that holds the data set")
      ->envname("PHDIM_DATA_DIR");
  app.add_option("--cores", cores, "Cores for recording and measuring (default: all)")
      ->envname("PHDIM_CORES")
      ->check(CLI::Range(1, 4096));
  app.add_option("--fingerprint", fingerprint,
                 "Refuse data of another fingerprint than --check gave")
      ->envname("PHDIM_DATA_FINGERPRINT");
  app.add_option("--add-to", record,
                 "Train nothing, and add measures of the model to this runs/<id>.json");
  app.add_flag("--check", check, "Only fetch and describe the data set");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  // Each step frees and allocates the same tensors. Kept in the heap, they cost no page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);

  const Json settings = read_json(settings_path);
  const RunSettings run =
      at_place(settings_path.string(), [&] { return RunSettings::from_json(settings); });
  ProgressBar bar(ProgressBar::Audience::kLog);
  const Execution execution{cores, std::ref(bar)};
  Json result{{"format", 1}};
  if (check) {
    result.update(Json(nlohmann::json(describe_data(run, data_dir, execution))));
  } else {
    Dataset dataset = load_dataset(run, data_dir, execution);
    // The run's id stands for the data that the study saw when it began.
    if (!fingerprint.empty() && dataset.fingerprint != fingerprint)
      throw std::runtime_error("the data changed after the study began; run the study again");
    result.update(record.empty()
                      ? train_and_measure(settings, std::move(dataset), result_path, execution)
                      : add_baselines(record, RunSetup(settings, std::move(dataset)), execution));
  }
  write_file(result_path, json_text(result));
  return 0;
}

}  // namespace
}  // namespace phdim

int main(int argc, char** argv) {
  return phdim::exit_status_of("phdim-train", [&] {
    try {
      return phdim::train_main(argc, argv);
    } catch (const c10::Error& error) {  // its what() ends in a backtrace
      throw std::runtime_error(phdim::printable(phdim::trim(error.what_without_backtrace()), 2000));
    }
  });
}
