#include "phdim/study/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <deque>
#include <list>
#include <thread>

#include "phdim/core/machine.hpp"
#include "phdim/core/text.hpp"
#include "phdim/study/attempt.hpp"

namespace phdim {
namespace {

using Clock = std::chrono::steady_clock;

// As CUDA_VISIBLE_DEVICES names them. Of a user's own trainer, only that variable tells.
std::vector<std::string> visible_gpus(const Plan& plan) {
  std::vector<std::string> names;
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    boost::split(names, std::string(visible), [](char letter) { return letter == ','; });
    std::erase_if(names, [](const std::string& name) { return name.empty() || name == "-1"; });
    if (!plan.own_trainer) names.resize(std::min(names.size(), plan.gpus));
  } else {
    for (size_t index = 0; index < plan.gpus; ++index) names.push_back(std::to_string(index));
  }
  return names;
}

class Scheduler {
 public:
  Scheduler(const Plan& plan, const Folder& folder, size_t jobs, const Execution& execution,
            const Say& say)
      : plan_(plan),
        folder_(folder),
        execution_(execution),
        say_(say),
        gpus_(visible_gpus(plan)),
        jobs_(jobs > 0 ? jobs : gpus_.size()) {
    for (const PlannedRun& run : plan.runs) {
      if (!satisfies(folder.record(run), run.settings)) waiting_.push_back(&run);
    }
    total_ = waiting_.size();
  }

  Tally run() {
    say_(fmt::format("{}: {}, {} to do", plan_.name, count_of(plan_.runs.size(), "run"), total_));
    while (!waiting_.empty() || !running_.empty()) {
      running_.remove_if([&](Job& job) { return step(job, [&] { return job.attempt.poll(); }); });
      for (size_t left = waiting_.size(); left > 0 && has_room(*waiting_.front()); --left) {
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
    std::string gpu;
    bool trains = false;
    Clock::time_point start = Clock::now();

    Job(const Plan& plan, const PlannedRun& planned, const Folder& folder, Descriptor lock)
        : run(planned), attempt(plan, planned, folder, std::move(lock)) {}
  };

  void report() const {
    execution_.report("runs", static_cast<double>(ended_) / static_cast<double>(total_));
  }

  [[nodiscard]] bool has_room(const PlannedRun& run) const {
    double memory = run.memory_bytes;
    int threads = run.threads;
    for (const Job& job : running_) {
      memory += job.run.memory_bytes;
      threads += job.run.threads;
    }
    return running_.empty() ||
           (memory <= memory_ && (jobs_ > 0 ? running_.size() < jobs_ : threads <= cores_));
  }

  std::vector<std::string> environment_for(Job& job) const {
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
    if (gpus_.size() > 1 && jobs_ > 1) {
      job.gpu = std::ranges::min(gpus_, {}, [&](const std::string& gpu) {
        return std::ranges::count(running_, gpu, &Job::gpu);
      });
      environment.push_back("CUDA_VISIBLE_DEVICES=" + job.gpu);
    }
    return environment;
  }

  // Whether another process has tried this run, and failed, since this one began.
  [[nodiscard]] bool failed_meanwhile(const PlannedRun& run) const {
    const std::optional<Json> record = folder_.record(run);
    return record && !is_finished(record) &&
           std::filesystem::last_write_time(folder_.file(run, ".json")) > began_;
  }

  void begin_next() {
    const PlannedRun& run = *waiting_.front();
    waiting_.pop_front();
    std::optional<Descriptor> lock = folder_.try_lock(run);
    if (!lock) return waiting_.push_back(&run);
    Job& job = running_.emplace_back(plan_, run, folder_, std::move(*lock));
    const bool ended = step(job, [&] {
      if (failed_meanwhile(run))
        throw std::runtime_error(plain_text(
            folder_.record(run).value_or(Json::object()).value("reason", Json("failed"))));
      job.trains = !job.attempt.complete_from_store(execution_);
      if (job.trains) job.attempt.start_trainer(environment_for(job));
      return !job.trains;
    });
    if (ended) running_.pop_back();
  }

  // `work` returns whether the job has ended. Whatever it throws fails this run alone.
  bool step(Job& job, const std::function<bool()>& work) {
    std::string outcome;
    try {
      if (!work()) return false;
      const Json record = folder_.record(job.run).value_or(Json::object());
      outcome = fmt::format(
          "{}{}, {}", plain_text(record.at("status")),
          record.at("gap").is_number() ? fmt::format(", gap {:.4g}", record.at("gap").get<double>())
                                       : "",
          job.trains
              ? format_duration(std::chrono::duration<double>(Clock::now() - job.start).count())
              : "from what was stored");
      tally_.trained += job.trains ? 1 : 0;
    } catch (const std::exception& error) {
      ++tally_.failed;
      outcome =
          fmt::format("failed: {} (log: {})", error.what(), folder_.file(job.run, ".log").string());
      try {
        job.attempt.store_failure(error.what());
      } catch (const std::system_error& unstored) {
        outcome += fmt::format("; {}", unstored.what());
      }
    }
    say_(fmt::format("[{}/{}] {}: {}", ++ended_, total_, plan_.describe(job.run), outcome));
    return true;
  }

  const Plan& plan_;
  const Folder& folder_;
  const Execution& execution_;
  const Say& say_;
  std::vector<std::string> gpus_;
  size_t jobs_;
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
