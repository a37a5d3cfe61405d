#include "phdim/study/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/file.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"
#include "phdim/study/results_table.hpp"
#include "phdim/study/slurm.hpp"
#include "phdim/study/status.hpp"
#include "phdim/study/subject.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// What the audit cannot know of the runs.
std::vector<std::string> caveats(const Plan& plan, const Results& results) {
  std::vector<std::string> lines = plan.notes;
  const auto add = [&](const char* column, const char* value, std::string_view what) {
    const Column* found = results.table.find(column);
    if (const auto count = found != nullptr ? std::ranges::count(found->text, value) : 0)
      lines.push_back(fmt::format("{} {}.", count_of(count, "run"), what));
  };
  add("random_labels_fitted", "false", "never fitted the random labels of the adversarial start");
  add("sketched", "true", "exceeded memory_budget, so the weights were sketched");
  add("loss_subset", "true", "exceeded memory_budget, so a subset of the losses was kept");
  return lines;
}

// "model" also names baselines that do not apply, or that all runs share, as their size often.
std::vector<std::string> idle_baselines(const Plan& plan, const Table& table) {
  const MeasureColumns columns = readout_settings(plan.runs.at(0).settings).columns();
  std::vector<std::string> names = names_where(columns, &Measure::is_baseline);
  std::erase_if(names, [&](const std::string& name) {
    const Column* column = table.find(name);
    if (column == nullptr || column->text.size() < 2) return true;
    std::set<std::string> values(column->text.begin(), column->text.end());
    values.erase("");
    return values.size() > 1;
  });
  return names;
}

Study write_outputs(const Plan& plan, const Folder& folder, const Execution& execution,
                    const Say& say) {
  const FileLock lock = folder.lock_report();
  const Results results = Results::gather(plan, folder);
  const StudyStatus status = StudyStatus::read(plan, folder);
  // After the table is read, so that it covers any run that has just ended.
  const std::optional<std::string> old_runs = require_one_version(plan, folder);
  Study study{.summary = status.summary(),
              .status = status,
              .failed = status.count(RunState::kFailed),
              .results = folder.root() / "results.csv",
              .report = folder.root() / "report.html"};
  study.summary.update({{"results", study.results}, {"report", study.report}});
  write_file(study.results, to_csv(results.table));

  Subject& subject = study.subject;
  subject = subject_of(plan, results.table);
  subject.alerts = status.shortcomings();
  const auto alert = [&](const std::string& line) {
    say(line);
    subject.alerts.push_back(line);
  };
  if (old_runs) alert(*old_runs);
  for (const std::string& line : caveats(plan, results)) alert(line);
  AuditOptions options = plan.audit;
  if (options.measures.empty()) {
    const std::vector<std::string> idle = idle_baselines(plan, results.table);
    options.measures = results.measures;
    for (const std::string& name : idle) std::erase(options.measures, name);
    if (!idle.empty())
      alert(fmt::format("Not audited, as without a value or the same in all runs: {}.",
                        fmt::join(idle, ", ")));
  }
  options.settings = plan.columns;
  if (status.count(RunState::kDone) > 0 && !options.measures.empty()) {
    study.audit = at_place("[audit]", [&] { return audit(results.table, options, execution); });
    write_file(folder.root() / "audit.json", json_text(audit_json(*study.audit)));
  } else {
    alert("No run has a measure to audit.");
    fs::remove(folder.root() / "audit.json");
  }
  // Only a report's own figures/ is vouched for: the user may have made one since the study began.
  const bool figures_are_ours =
      fs::exists(study.report) && !fs::exists(folder.root() / "report-figures");
  const ReportPlace place{.page = study.report, .in_study_folder = figures_are_ours};
  const Page page = study.audit ? audit_report(*study.audit, subject) : empty_report(subject);
  const Page::Saved saved = page.save(place, execution);
  for (const std::string& line : saved.lines) say(line);
  if (!saved.has_page) {
    fs::remove(study.report);  // an earlier one would pass for that of these runs
    study.report.clear();
    study.summary["report"] = nullptr;
  }
  return study;
}

Study submit(const Spec& spec, const Plan& plan, const Folder& folder, const StudyOptions& options,
             const Say& say) {
  const bool moves_runs = options.old_runs == OldRuns::kRetrain;
  auto claim = folder.claim(moves_runs ? Claim::Role::kStudy : Claim::Role::kShare);
  settle_old_runs(plan, folder, options.old_runs, say);
  claim.reset();  // the tasks make their own
  const auto jobs = submit_to_slurm(plan, folder, spec.slurm, options.programs / "phdim", say);
  Study study{.report = folder.root() / "report.html"};
  study.summary = {
      {"format", 1}, {"runs", plan.runs.size()}, {"jobs", jobs}, {"report", study.report}};
  return study;
}

}  // namespace

Study run_study(const Spec& spec, const StudyOptions& options, const Execution& execution,
                const Say& say) {
  const Folder folder(options.out);
  folder.require_own();
  const Plan plan = make_plan(
      spec, {options.programs, options.data_dir, !options.slurm, folder.outputs()}, execution);
  folder.mark_as_own();
  if (options.slurm) return submit(spec, plan, folder, options, say);
  const auto claim = folder.claim(Claim::Role::kStudy);
  settle_old_runs(plan, folder, options.old_runs, say);
  plan.write(folder.plan());
  const Tally tally = do_missing_runs(plan, folder, options.jobs, execution, say);
  if (!tally.edited.empty()) refuse_edit_meanwhile(tally.edited);
  Study study = write_outputs(plan, folder, execution, say);
  study.failed = tally.failed;
  study.summary.update({{"trained", tally.trained}, {"failed", tally.failed}});
  return study;
}

Study report_study(const fs::path& out, const Execution& execution, const Say& say,
                   bool keep_old_runs) {
  const Folder folder(out);
  const Plan plan = Plan::read(folder.plan());
  const auto claim = folder.claim(Claim::Role::kReport);
  if (keep_old_runs) settle_old_runs(plan, folder, OldRuns::kKeep, say);
  return write_outputs(plan, folder, execution, say);
}

}  // namespace phdim
