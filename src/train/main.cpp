#include <malloc.h>

#include <CLI/CLI.hpp>

#include "phdim/core/error.hpp"
#include "phdim/core/terminal.hpp"
#include "phdim/io/file.hpp"
#include "train/device.hpp"
#include "train/protocol.hpp"

namespace phdim {
namespace {

// What a study needs to know before it starts, or under "error" why it cannot.
Json describe_data(const RunSettings& run, const std::filesystem::path& data_dir,
                   const Execution& execution) {
  try {
    const size_t gpus = usable_gpus(run);
    const Dataset dataset = load_dataset(run, data_dir, execution);
    return {{"shape", nlohmann::json(dataset.shape)},
            {"fingerprint", dataset.fingerprint},
            {"notes", dataset.notes},
            {"gpus", gpus}};
  } catch (const InputError& error) {
    return {{"error", error.what()}};
  }
}

int train_main(int argc, char** argv) {
  std::filesystem::path settings_path;
  std::filesystem::path result_path;
  std::filesystem::path data_dir;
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
  result.update(check ? describe_data(run, data_dir, execution)
                      : train_and_measure(settings, load_dataset(run, data_dir, execution),
                                          result_path, execution));
  write_file(result_path, json_text(result));
  return 0;
}

}  // namespace
}  // namespace phdim

int main(int argc, char** argv) {
  return phdim::exit_status_of("phdim-train", [&] { return phdim::train_main(argc, argv); });
}
