#include "phdim/study/slurm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/study/provenance.hpp"
#include "phdim/study/slurm_commands.hpp"
#include "phdim/study/slurm_options.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;
using slurm::Words;

// The runs of an array that a task has yet to try. Tasks take them in turn, so that the first seeds
// are done first.
std::vector<PlannedRun> left_for_task(const Plan& batch, const fs::path& path, size_t task,
                                      const Folder& folder) {
  const size_t tasks = batch.tasks > 0 ? batch.tasks : batch.runs.size();
  const fs::file_time_type submitted = fs::last_write_time(path);
  std::vector<PlannedRun> runs;
  for (size_t index = task; index < batch.runs.size(); index += tasks) {
    const PlannedRun& run = batch.runs[index];
    if (!folder.is_done(run) && !folder.failed_since(run, submitted)) runs.push_back(run);
  }
  return runs;
}

// A second name of an array's plan, by which a later submission finds it.
fs::path plan_of_job(const Folder& folder, const std::string& job) {
  return folder.root() / "slurm" / (job + ".json");
}

class Submission {
 public:
  Submission(const Plan& plan, const Folder& folder, Json options, fs::path phdim, const Say& say)
      : plan_(plan),
        folder_(folder),
        options_(std::move(options)),
        phdim_(std::move(phdim)),
        say_(say),
        batch_(plan) {
    const std::map<std::string, Json> queued = read_queue();
    size_t waiting = 0;
    std::erase_if(batch_.runs, [&](const PlannedRun& run) {
      if (folder.is_done(run)) return true;
      const bool is_queued = queued.contains(run.id) &&
                             nlohmann::json(queued.at(run.id)) == nlohmann::json(run.settings);
      waiting += is_queued ? 1 : 0;
      return is_queued;
    });
    if (waiting > 0) say(fmt::format("already in the queue: {}", count_of(waiting, "run")));
  }

  // Each task counts against the limits on a user's jobs, which Slurm tells only by refusing. So it
  // tries a task for each run, and then fewer.
  Words carry_out() {
    batch_.tasks = std::min(batch_.runs.size(), slurm::largest_array());
    while (true) {
      std::string array;
      try {
        if (batch_.tasks > 0) array = submit_array();
        return add_report(array);
      } catch (const slurm::OverSubmitLimit&) {
        const bool only_report_refused = !array.empty();
        if (only_report_refused && batch_.tasks == 1) return without_report(array);
        if (batch_.tasks == 0 && !arrays_.empty()) return without_report("");
        if (batch_.tasks <= 1) throw;
        if (only_report_refused && !slurm::cancel(array)) return without_report(array);
        batch_.tasks = only_report_refused ? batch_.tasks - 1 : batch_.tasks / 2;
      }
    }
  }

 private:
  // Notes the folder's jobs, and returns the settings of the runs that they will do, by id.
  std::map<std::string, Json> read_queue() {
    std::map<std::string, Json> queued;
    std::map<std::string, Plan> batches;
    for (const slurm::QueuedJob& job : slurm::queued_in(folder_.root())) {
      const fs::path path = plan_of_job(folder_, job.id);
      if (!fs::exists(path)) continue;
      if (!job.task) {
        if (job.waits) report_ = job.id;
        continue;
      }
      add_once(arrays_, job.id);
      if (!batches.contains(job.id)) batches[job.id] = Plan::read(path);
      const Plan& batch = batches[job.id];
      // A task whose files have been edited starts nothing more.
      if (!edited_inputs(batch.inputs, plan_.inputs).empty()) continue;
      for (const PlannedRun& run : left_for_task(batch, path, *job.task, folder_))
        queued[run.id] = run.settings;
    }
    return queued;
  }

  // Each array has its own copy of the plan, which a later `phdim study` leaves alone.
  std::string submit_array() {
    const fs::path path =
        folder_.root() / "slurm" / fmt::format("array-{:08x}.json", std::random_device()());
    batch_.write(path);
    const std::string at_once =
        options_.contains("max_parallel") ? "%" + options_["max_parallel"].dump() : "";
    Words words{fmt::format("--array=0-{}{}", batch_.tasks - 1, at_once),
                "--output=slurm/%A_%a.log",
                fmt::format("--cpus-per-task={}",
                            std::ranges::max(batch_.runs, {}, &PlannedRun::threads).threads)};
    std::ranges::copy(sbatch_options(options_), std::back_inserter(words));
    std::string job;
    try {
      job = slurm::submit(folder_.root(), words, {phdim_, "slurm-task", folder_.root(), path});
    } catch (const slurm::OverSubmitLimit&) {
      fs::remove(path);
      throw;
    }
    name_after_job(path, job);
    return job;
  }

  void name_after_job(const fs::path& plan, const std::string& job) const {
    const fs::path link = plan_of_job(folder_, job);
    fs::remove(link);
    fs::create_symlink(plan.lexically_relative(link.parent_path()), link);
  }

  Words with(const std::string& array) const {
    Words jobs = arrays_;
    if (!array.empty()) jobs.push_back(array);
    return jobs;
  }

  void announce(const std::string& array) const {
    if (!array.empty())
      say_(fmt::format("submitted job {}: {} in {}", array, count_of(batch_.runs.size(), "run"),
                       count_of(batch_.tasks, "task")));
  }

  // The report's job has all the options of the runs: a partition of GPUs may refuse a job that
  // asks for none, or leave it waiting for ever.
  Words add_report(const std::string& array) {
    plan_.write(
        folder_.plan());  // only now, so that a refused array leaves the folder's plan alone
    Words jobs = with(array);
    const bool reused = !report_.empty() && (jobs.empty() || slurm::make_wait_for(report_, jobs));
    if (!reused) {
      Words words = sbatch_options(options_);
      words.emplace_back("--output=slurm/report-%j.log");
      if (!jobs.empty())
        words.push_back(fmt::format("--dependency=afterany:{}", fmt::join(jobs, ":")));
      report_ = slurm::submit(folder_.root(), words, {phdim_, "report", folder_.root()});
      name_after_job(folder_.plan(), report_);
    }
    announce(array);
    say_(
        fmt::format("{} job {}: the table and the report", reused ? "kept" : "submitted", report_));
    jobs.push_back(report_);
    return jobs;
  }

  Words without_report(const std::string& array) const {
    announce(array);
    say_("Your limit on jobs leaves no room for the report's. Run `phdim report` once these end.");
    return with(array);
  }

  const Plan& plan_;
  const Folder& folder_;
  Json options_;
  fs::path phdim_;
  const Say& say_;
  Plan batch_;          // of the runs to submit
  Words arrays_;        // that were in the queue before
  std::string report_;  // its job, if one waits
};

std::string task_variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) refuse("{} is not set; `phdim study --slurm` starts this command", name);
  return value;
}

}  // namespace

Words submit_to_slurm(const Plan& plan, const Folder& folder, Json options, const fs::path& phdim,
                      const Say& say) {
  const double gpus = std::ceil(plan.gpus_per_run.value_or(0));
  if (gpus > 0 && !asks_for_gpus(options)) {
    const std::string others = options.contains("gres") ? "," + plain_text(options["gres"]) : "";
    options["gres"] = fmt::format("gpu:{}{}", gpus, others);
  }
  return Submission(plan, folder, std::move(options), phdim, say).carry_out();
}

Tally do_slurm_task(const Folder& folder, const fs::path& batch, const Execution& execution,
                    const Say& say) {
  using Clock = std::chrono::steady_clock;
  const std::string task = task_variable("SLURM_ARRAY_TASK_ID");
  const std::string job = task_variable("SLURM_ARRAY_JOB_ID") + "_" + task;
  const auto claim = folder.claim(Claim::Role::kShare);
  Plan plan = Plan::read(batch);
  if (plan.gpus_per_run > 0) plan.gpus_per_run.reset();  // Slurm has chosen them
  const std::vector<PlannedRun> runs = left_for_task(plan, batch, std::stoul(task), folder);
  const auto time_limit = runs.size() > 1 ? slurm::time_left(job) : std::nullopt;
  const Clock::time_point began = Clock::now();
  Clock::duration longest{0};
  Tally tally;
  for (const PlannedRun& run : runs) {
    // The spec's `time` is for one run. A requeued task has all of it again, and still counts as
    // one job. Runs differ in length, so twice the longest so far must be left.
    const Clock::time_point start = Clock::now();
    if (time_limit && start + 2 * longest > began + *time_limit) {
      say("too little time is left for another run, so this task goes back into the queue");
      if (slurm::requeue(job)) break;
    }
    plan.runs = {run};
    const Tally one = do_missing_runs(plan, folder, 1, execution, say);
    if (!one.edited.empty()) refuse_edit_meanwhile(one.edited);
    tally.trained += one.trained;
    tally.failed += one.failed;
    longest = std::max(longest, Clock::now() - start);
  }
  return tally;
}

}  // namespace phdim
