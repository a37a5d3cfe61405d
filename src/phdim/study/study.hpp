#pragma once

#include "phdim/audit/audit.hpp"
#include "phdim/study/scheduler.hpp"

namespace phdim {

struct StudyOptions {
  std::filesystem::path out;
  std::filesystem::path data_dir;
  std::filesystem::path programs;  // the folder of phdim and phdim-train
  size_t jobs = 0;                 // 0: as many as cores and memory allow
  bool slurm = false;
};

struct Study {
  Json summary;  // the counts of runs, and the paths of the table and the report
  std::optional<Audit> audit;

  [[nodiscard]] bool has_failures() const { return summary.value("failed", 0) > 0; }
};

// Does the runs that `out` lacks, and writes its table, audit and report. With `slurm` it submits
// jobs for that instead, and returns at once.
Study run_study(const Spec& spec, const StudyOptions& options, const Execution& execution,
                const Say& say);

// Writes the table, audit and report from the runs that a folder has now.
Study report_study(const std::filesystem::path& out, const Execution& execution, const Say& say);

}  // namespace phdim
