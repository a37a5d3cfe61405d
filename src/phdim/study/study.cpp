#include "phdim/study/study.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/file.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"
#include "phdim/study/results_table.hpp"
#include "phdim/study/slurm.hpp"
#include "phdim/study/status.hpp"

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
  if (results.from_other_program > 0)
    lines.push_back(count_of(results.from_other_program, "run") +
                    " came from an earlier version of your trainer's files. If the change matters, "
                    "use a new folder.");
  return lines;
}

Study write_outputs(const Plan& plan, const Folder& folder, const Execution& execution,
                    const Say& say) {
  const Descriptor lock = folder.lock_report();
  const Results results = Results::gather(plan, folder);
  Study study{study_status(plan, folder), std::nullopt};
  std::vector<std::string> alerts = shortcomings(study.summary);
  study.summary.erase("details");
  study.summary.update(
      {{"results", folder.root() / "results.csv"}, {"report", folder.root() / "report.html"}});
  write_file(folder.root() / "results.csv", to_csv(results.table));

  for (const std::string& line : caveats(plan, results)) say(alerts.emplace_back(line));
  AuditOptions options = plan.audit;
  if (options.measures.empty()) options.measures = results.measures;
  Page page(plan.name);
  if (study.summary["done"] > 0 && !options.measures.empty()) {
    const Audit& found = study.audit.emplace(
        at_place("[audit]", [&] { return audit(results.table, options, execution); }));
    write_file(folder.root() / "audit.json", json_text(audit_json(found)));
    page = audit_report(found, plan.name, alerts);
  } else {
    say(alerts.emplace_back("No run has a measure to audit."));
    fs::remove(folder.root() / "audit.json");
    for (const std::string& alert : alerts) page.alert(alert);
  }
  const ReportPlace place{.page = folder.root() / "report.html", .in_study_folder = true};
  for (const std::string& line : page.save(place, execution)) say(line);
  return study;
}

}  // namespace

Study run_study(const Spec& spec, const StudyOptions& options, const Execution& execution,
                const Say& say) {
  const Folder folder(options.out);
  folder.require_own();
  const Plan plan =
      make_plan(spec, {options.programs, options.data_dir, !options.slurm}, execution);
  if (options.slurm) {
    const auto jobs = submit_to_slurm(plan, folder, spec.slurm, options.programs / "phdim", say);
    return {{{"format", 1},
             {"runs", plan.runs.size()},
             {"jobs", jobs},
             {"report", folder.root() / "report.html"}},
            std::nullopt};
  }
  plan.write(folder.plan());
  const Tally tally = do_missing_runs(plan, folder, options.jobs, execution, say);
  Study study = write_outputs(plan, folder, execution, say);
  study.summary.update({{"trained", tally.trained}, {"failed", tally.failed}});
  return study;
}

Study report_study(const fs::path& out, const Execution& execution, const Say& say) {
  const Folder folder(out);
  return write_outputs(Plan::read(folder.plan()), folder, execution, say);
}

}  // namespace phdim
