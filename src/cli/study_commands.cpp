#include <fmt/format.h>
#include <unistd.h>

#include <csignal>

#include "commands.hpp"
#include "phdim/core/error.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/study/dry_run.hpp"
#include "phdim/study/slurm.hpp"
#include "phdim/study/status.hpp"
#include "phdim/study/study.hpp"

namespace phdim {
namespace {

struct StudyArguments {
  std::string spec;
  std::vector<std::string> overrides;
  StudyOptions options;
  bool dry_run = false;
  bool list = false;
  bool retrain = false;
  bool keep_old_runs = false;
  std::filesystem::path batch;
};

// Workers die with this process and every file is written atomically, so there is nothing to tidy.
extern "C" void say_how_to_resume(int signal) {
  constexpr std::string_view kMessage = "\nphdim: stopped. The same command goes on from here.\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void print_study(const Study& study, Console& console) {
  Json json = study.summary;
  if (study.audit) json.update(audit_json(*study.audit));
  std::string text = study.audit ? audit_text(*study.audit) + "\n" : "";
  if (study.status) {
    const size_t done = study.status->count(RunState::kDone);
    if (done != study.status->runs.size())
      text += fmt::format("Only {} of {} runs are done, and {} failed; see `phdim status`.\n", done,
                          study.status->runs.size(), study.failed);
    text += fmt::format("Table:  {}\n", study.results.string());
    if (!study.report.empty()) text += fmt::format("Report: {}\n", study.report.string());
  } else {
    text += fmt::format("`phdim status` shows how far the jobs are. The report will be {}\n",
                        study.report.string());
  }
  console.print(json, text);
  console.exit_status = study.has_failures() ? 1 : 0;
}

void list_specs(Console& console) {
  Json json{{"format", 1}, {"specs", Json::object()}};
  std::string text;
  for (const auto& [name, spec] : bundled_specs()) {
    const std::string_view first_comment = spec.substr(2, spec.find('\n') - 2);
    json["specs"][name] = first_comment;
    text += fmt::format("{:35} {}\n", name, first_comment);
  }
  console.print(json, text);
}

void study(StudyArguments& arguments, Console& console, const Say& say) {
  if (arguments.list) return list_specs(console);
  if (arguments.spec.empty()) refuse("name a spec: a TOML file, or one of `phdim study --list`");
  const Spec spec = Spec::load(arguments.spec, arguments.overrides);
  if (arguments.dry_run) {
    const Json costs = dry_run(spec);
    return console.print(costs, dry_run_text(costs));
  }
  if (arguments.options.out.empty()) refuse("name a folder for the results with --out");
  arguments.options.old_runs = old_runs_from(arguments.retrain, arguments.keep_old_runs);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, say_how_to_resume);
  arguments.options.programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  print_study(run_study(spec, arguments.options, console.execution(), say), console);
}

}  // namespace

void add_study_commands(CLI::App& app, Console& console) {
  const auto arguments = std::make_shared<StudyArguments>();
  StudyOptions& options = arguments->options;
  const Say say = [&console](const std::string& line) { console.bar.say(line); };

  CLI::App* command = console.add_command(
      app, "study", "Train a grid of networks, measure each, and audit the table");
  command->add_option("spec", arguments->spec, "A TOML file, or the name of a bundled spec");
  command->add_option("--out", options.out, "The results folder. Runs that it already has are kept")
      ->type_name("DIR");
  command
      ->add_option("--data-dir", options.data_dir,
                   "Look for the data set in DIR or DIR/<name> first")
      ->type_name("DIR");
  command
      ->add_option("--jobs", options.jobs,
                   "Runs at once (default: as many as cores and memory allow)")
      ->check(CLI::Range(1, 4096).description(""));
  command
      ->add_option("--set", arguments->overrides,
                   "Change the spec, as in run.width=24 or grid.seed=0,1,2")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command->add_flag("--dry-run", arguments->dry_run, "Say what it would cost, and touch no data");
  command->add_flag("--slurm", options.slurm, "Submit the missing runs as a job array");
  command->add_flag("--retrain", arguments->retrain,
                    "If your trainer's files changed: train anew, and move the old runs aside");
  command->add_flag("--keep-old-runs", arguments->keep_old_runs,
                    "If your trainer's files changed: audit old and new runs together");
  command->add_flag("--list", arguments->list, "Name the bundled specs");
  command->callback([arguments, &console, say] { study(*arguments, console, say); });

  const auto add_folder_command = [&](const std::string& name, const std::string& description,
                                      const std::function<void(const Folder&)>& act) {
    CLI::App* added = console.add_command(app, name, description);
    added->add_option("folder", options.out, "A study's results folder")->required();
    return added->callback([&options, act] { act(Folder(options.out)); });
  };
  add_folder_command("status", "Show which runs of a study are done, running and failed",
                     [&console](const Folder& folder) {
                       const auto status = StudyStatus::read(Plan::read(folder.plan()), folder);
                       console.print(status.to_json(), status.text());
                     });
  add_folder_command(
      "report", "Write a study's table and report from the runs it has now",
      [arguments, &console, say](const Folder& folder) {
        print_study(report_study(folder.root(), console.execution(), say, arguments->keep_old_runs),
                    console);
      })
      ->add_flag("--keep-old-runs", arguments->keep_old_runs,
                 "Audit together runs that different code or data made");
  add_folder_command(
      "slurm-task", "Do one task of a job array",
      [arguments, &console, say](const Folder& folder) {
        console.exit_status =
            do_slurm_task(folder, arguments->batch, console.execution(), say).failed > 0 ? 1 : 0;
      })
      ->group("")
      ->add_option("batch", arguments->batch)
      ->required();
}

}  // namespace phdim
