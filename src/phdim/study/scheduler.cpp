#include "phdim/study/scheduler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <list>
#include <thread>

#include "phdim/core/machine.hpp"
#include "phdim/core/text.hpp"
#include "phdim/study/attempt.hpp"
#include "phdim/study/gpus.hpp"

namespace phdim {
namespace {

using Clock = std::chrono::steady_clock;

class Scheduler {
 public:
  Scheduler(const Plan& plan, const Folder& folder, size_t jobs, const Execution& execution,
            const Say& say)
      : plan_(plan),
        folder_(folder),
        execution_(execution),
        say_(say),
        gpus_(plan, jobs),
        jobs_given_(jobs > 0) {
    for (const PlannedRun& run : plan.runs) {
      if (!folder.is_done(run)) waiting_.push_back(&run);
    }
    total_ = waiting_.size();
  }

  Tally run() {
    say_(fmt::format("{}: {}, {} to do", plan_.name, count_of(plan_.runs.size(), "run"), total_));
    if (plan_.own_trainer && !plan_.gpus_per_run && !jobs_given_ && jobs_ > 0 && total_ > jobs_)
      say_(
          "Each visible GPU takes one run at a time. For more, say in the spec what a run needs: "
          "gpus = 0, or a share such as 0.25.");
    while (!waiting_.empty() || !running_.empty()) {
      running_.remove_if([&](Job& job) { return step(job, [&] { return job.attempt.poll(); }); });
      for (size_t left = waiting_.size(); left > 0 && can_begin_next(); --left) {
        begin_next();
        report();
      }
      report();
      if (!waiting_.empty() || !running_.empty())
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return tally_;
  }

 private:
  struct Job {
    const PlannedRun& run;
    Attempt attempt;
    std::vector<std::string> gpus;
    bool trains = false;
    Clock::time_point start = Clock::now();

    Job(const Plan& plan, const PlannedRun& planned, const Folder& folder, FileLock lock)
        : run(planned), attempt(plan, planned, folder, std::move(lock)) {}
  };

  void report() const {
    execution_.report("runs", static_cast<double>(ended_) / static_cast<double>(total_));
  }

  [[nodiscard]] bool can_begin_next() const {
    if (waiting_.empty()) return false;
    const PlannedRun& run = *waiting_.front();
    double memory = run.memory_bytes;
    int threads = run.threads;
    for (const Job& job : running_) {
      memory += job.run.memory_bytes;
      threads += job.run.threads;
    }
    const bool has_turn = jobs_ > 0 ? running_.size() < jobs_ : threads <= cores_;
    return running_.empty() || (has_turn && memory <= memory_);
  }

  std::vector<std::string> environment_for(const Job& job) const {
    // The cores are shared among the runs that will be going together.
    const size_t by_memory =
        std::max<size_t>(1, static_cast<size_t>(memory_ / std::max(job.run.memory_bytes, 1e6)));
    const size_t together =
        std::min({jobs_ > 0 ? jobs_ : SIZE_MAX, by_memory, running_.size() + waiting_.size()});
    std::vector<std::string> environment{
        fmt::format("PHDIM_CORES={}", std::max<size_t>(1, static_cast<size_t>(cores_) / together))};
    for (const char* name : {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"})
      environment.push_back(fmt::format("{}={}", name, job.run.threads));
    if (!plan_.data_dir.empty()) environment.push_back("PHDIM_DATA_DIR=" + plan_.data_dir);
    if (!plan_.own_trainer) environment.push_back("PHDIM_DATA_FINGERPRINT=" + job.run.fingerprint);
    if (gpus_.are_assigned())
      environment.push_back(fmt::format("CUDA_VISIBLE_DEVICES={}", fmt::join(job.gpus, ",")));
    return environment;
  }

  void begin_next() {
    const PlannedRun& run = *waiting_.front();
    waiting_.pop_front();
    std::optional<FileLock> lock = folder_.try_lock(run);
    if (!lock) return waiting_.push_back(&run);
    inputs_.refresh(plan_.folder);
    tally_.edited = edited_inputs(plan_.inputs, inputs_);
    if (!tally_.edited.empty()) return waiting_.clear();
    Job& job = running_.emplace_back(plan_, run, folder_, std::move(*lock));
    if (step(job, [&] { return begin(job); })) running_.pop_back();
  }

  // Returns whether the job has ended already.
  bool begin(Job& job) {
    if (folder_.failed_since(job.run, began_))  // in another process
      throw std::runtime_error(folder_.record(job.run).value_or(RunRecord()).reason());
    if (job.attempt.complete_from_store(execution_)) return true;
    job.trains = job.attempt.needs_training();
    job.gpus = gpus_.take();
    job.attempt.start_trainer(environment_for(job), inputs_);
    return false;
  }

  [[nodiscard]] std::string describe_success(const Job& job) const {
    const std::optional<RunRecord> record = folder_.record(job.run);
    if (!record) throw std::runtime_error("its stored result cannot be read");
    const std::chrono::duration<double> taken = Clock::now() - job.start;
    return fmt::format("{}{}, {}", name_of(record->status),
                       record->gap ? fmt::format(", gap {:.4g}", *record->gap) : "",
                       job.trains ? format_duration(taken.count()) : "from what was stored");
  }

  // Returns a line on it. The trainer's `last_line` is shown, and never stored.
  std::string note_failure(const Job& job, const std::string& reason,
                           const std::string& last_line) {
    ++tally_.failed;
    std::string line =
        fmt::format("failed: {}{}{} (log: {})", reason, last_line.empty() ? "" : ": ", last_line,
                    folder_.file(job.run, ".log").string());
    try {
      job.attempt.store_failure(reason);
    } catch (const std::system_error& unstored) {
      line += fmt::format("; {}", unstored.what());
    }
    return line;
  }

  // `work` returns whether the job has ended. Whatever it throws fails this run alone.
  bool step(Job& job, const std::function<bool()>& work) {
    std::string outcome;
    try {
      if (!work()) return false;
      outcome = describe_success(job);
      tally_.trained += job.trains ? 1 : 0;
    } catch (const TrainerFailure& failure) {
      outcome = note_failure(job, failure.what(), failure.last_line());
    } catch (const std::exception& error) {
      outcome = note_failure(job, error.what(), "");
    }
    gpus_.give_back(job.gpus);
    ++ended_;
    say_(fmt::format("[{}/{}] {}: {}", ended_, total_, plan_.describe(job.run), outcome));
    return true;
  }

  const Plan& plan_;
  const Folder& folder_;
  const Execution& execution_;
  const Say& say_;
  Gpus gpus_;
  bool jobs_given_;
  size_t jobs_ = gpus_.most_runs();
  Inputs inputs_ = plan_.inputs;  // as they were last seen
  int cores_ = execution_.thread_count();
  double memory_ = 0.9 * static_cast<double>(available_memory());
  std::filesystem::file_time_type began_ = std::filesystem::file_time_type::clock::now();
  std::deque<const PlannedRun*> waiting_;
  std::list<Job> running_;
  size_t total_ = 0;
  size_t ended_ = 0;
  Tally tally_;
};

}  // namespace

Tally do_missing_runs(const Plan& plan, const Folder& folder, size_t jobs,
                      const Execution& execution, const Say& say) {
  return Scheduler(plan, folder, jobs, execution, say).run();
}

}  // namespace phdim
