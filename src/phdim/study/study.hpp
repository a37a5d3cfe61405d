#pragma once

#include "phdim/report/audit_report.hpp"
#include "phdim/study/provenance.hpp"
#include "phdim/study/status.hpp"

namespace phdim {

struct StudyOptions {
  std::filesystem::path out;
  std::filesystem::path data_dir;
  std::filesystem::path programs;  // the folder of phdim and phdim-train
  size_t jobs = 0;                 // 0: as many as cores and memory allow
  bool slurm = false;
  OldRuns old_runs = OldRuns::kAsk;
};

struct Study {
  Json summary;  // the rest as --json prints it, but for the audit
  std::optional<Audit> audit;
  std::optional<StudyStatus> status;  // none if the study was only submitted
  size_t failed = 0;
  std::filesystem::path results;
  std::filesystem::path report;  // empty if no Python could make it
  Subject subject;

  [[nodiscard]] bool has_failures() const { return failed > 0; }
};

// Does the runs that `out` lacks, and writes its table, audit and report. With `slurm` it submits
// jobs for that instead, and returns at once.
Study run_study(const Spec& spec, const StudyOptions& options, const Execution& execution,
                const Say& say);

// Writes the table, audit and report from the runs that a folder has now.
Study report_study(const std::filesystem::path& out, const Execution& execution, const Say& say,
                   bool keep_old_runs = false);

}  // namespace phdim
