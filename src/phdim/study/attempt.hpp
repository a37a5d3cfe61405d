#pragma once

#include "phdim/io/process.hpp"
#include "phdim/study/folder.hpp"

namespace phdim {

// One try at one run, by the process that holds the run's lock. It may be killed at any moment:
// each step leaves the folder in a state from which the next try goes on.
class Attempt {
 public:
  Attempt(const Plan& plan, const PlannedRun& run, const Folder& folder, Descriptor lock);

  // Completes the run from what is stored, if that is enough.
  bool complete_from_store(const Execution& execution);

  void start_trainer(const std::vector<std::string>& environment);
  // Returns whether the trainer has ended, and if so stores its result. Throws if it failed.
  bool poll();

  // Stores why the run failed, unless an earlier result stands.
  void store_failure(const std::string& reason) const;

 private:
  [[nodiscard]] Json wanted_settings(const std::optional<Json>& record) const;
  [[nodiscard]] Json record_of(const Json& result, const Json& settings) const;
  [[nodiscard]] std::optional<Json> borrow_same_training() const;
  void store(const Json& record) const;
  bool measure_again(Json record, const Execution& execution) const;

  const Plan& plan_;
  const PlannedRun& run_;
  const Folder& folder_;
  Descriptor lock_;
  std::filesystem::path settings_path_;
  std::filesystem::path result_path_;
  std::filesystem::path finished_path_;  // the result of a trainer that ended well: a second copy
  std::optional<Process> trainer_;
};

}  // namespace phdim
