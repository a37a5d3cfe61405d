#pragma once

#include "phdim/core/execution.hpp"
#include "phdim/run/cost.hpp"
#include "phdim/study/inputs.hpp"
#include "phdim/study/spec.hpp"

namespace phdim {

// The version of the results folder's layout.
inline constexpr int kFolderFormat = 1;

// Refuses what a later phdim wrote.
void require_known_format(const Json& document, const std::filesystem::path& path);

struct PlannedRun {
  // Follows from the settings and the data alone, so a changed one never finds a stale result.
  std::string id;
  Json settings;
  double memory_bytes = 0;
  int threads = 1;
  // The id of the same training with the default alpha, draws and scale, whose kept files serve.
  std::string same_training;
  std::string fingerprint;  // of the data, which phdim-train checks
};

// A spec resolved against this machine's trainer and data: all that is needed to do its runs and
// report them. The results folder keeps it as study.json.
struct Plan {
  std::string name;
  std::string folder;
  std::vector<std::string> command;
  bool own_trainer = false;
  Inputs inputs;        // of the user's own trainer
  std::string program;  // the version of kCommandFiles
  std::string data_dir;
  size_t gpus = 0;  // that phdim-train found
  std::optional<double> gpus_per_run;
  std::vector<std::string> columns;
  AuditOptions audit;
  std::vector<std::string> notes;
  std::vector<PlannedRun> runs;
  size_t tasks = 0;  // of the job array that has this plan; 0 for one a run

  static Plan read(const std::filesystem::path& path);
  void write(const std::filesystem::path& path) const;
  // Like "learning_rate=0.01 seed=2".
  [[nodiscard]] std::string describe(const PlannedRun& run) const;
};

struct PlanOptions {
  std::filesystem::path programs;  // the folder of phdim and phdim-train
  std::filesystem::path data_dir;
  bool runs_here = true;                       // if not, this machine's GPUs say nothing
  std::vector<std::filesystem::path> outputs;  // what the study writes, which is no input
};

// Has the trainer find, or fetch, and describe each data set.
Plan make_plan(const Spec& spec, const PlanOptions& options, const Execution& execution);

// Refuses settings that do not suit the data, naming the line of the spec.
RunCost cost_of(const Spec& spec, const Json& settings, const DataShape& data);

// Whether the spec says that a run of phdim-train gets a GPU.
bool asks_for_gpu(const Spec& spec, const RunSettings& run);

}  // namespace phdim
