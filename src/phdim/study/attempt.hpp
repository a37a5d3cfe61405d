#pragma once

#include "phdim/io/process.hpp"
#include "phdim/study/folder.hpp"

namespace phdim {

// A trainer that did not end well. The message is fit to share; its last line of output may not be.
class TrainerFailure : public std::runtime_error {
 public:
  TrainerFailure(const std::string& message, const std::string& last_line)
      : std::runtime_error(message), last_line_(last_line) {}

  [[nodiscard]] std::string last_line() const { return last_line_.what(); }

 private:
  std::runtime_error last_line_;  // text that can be copied without throwing
};

// The last line of a run's log, or nothing.
std::string last_line_of(const std::filesystem::path& log);

// One try at one run, by the process that holds the run's lock. It may be killed at any moment:
// each step leaves the folder in a state from which the next try goes on.
class Attempt {
 public:
  Attempt(const Plan& plan, const PlannedRun& run, const Folder& folder, FileLock lock);

  // Completes the run from what is stored, if that is enough.
  bool complete_from_store(const Execution& execution);

  // If not, the trainer has only to measure the stored weights.
  [[nodiscard]] bool needs_training() const;

  // `inputs` are the plan's, as they are now.
  void start_trainer(const std::vector<std::string>& environment, const Inputs& inputs);
  // Returns whether the trainer has ended, and if so stores its result. Throws if it failed.
  bool poll();

  // Stores why the run failed, unless an earlier result stands.
  void store_failure(const std::string& reason) const;

 private:
  [[nodiscard]] Json wanted_settings(const std::optional<RunRecord>& finished) const;
  [[nodiscard]] std::optional<RunRecord> borrow_same_training() const;
  [[nodiscard]] Stamp stamp_at_start() const;
  [[nodiscard]] Stamp stamp_at_end() const;
  [[noreturn]] void fail_with(const Exit& exit) const;
  void store(const RunRecord& record) const;
  // Measures what `keep` stored, and stores the record. Returns whether that was enough.
  [[nodiscard]] bool measure_again(RunRecord record, const Execution& execution) const;

  const Plan& plan_;
  const PlannedRun& run_;
  const Folder& folder_;
  FileLock lock_;
  WorkFolder work_;
  Inputs inputs_;  // as they were when the trainer started
  Stamp stamp_;
  std::optional<Process> trainer_;
};

}  // namespace phdim
