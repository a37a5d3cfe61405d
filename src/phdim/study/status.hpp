#pragma once

#include "phdim/study/folder.hpp"

namespace phdim {

enum class RunState : uint8_t { kDone, kRunning, kFailed, kMissing };

struct RunProgress {
  std::string id;
  std::string description;
  RunState state = RunState::kMissing;
  std::optional<RunStatus> status;  // if it is done
  std::string reason;               // if it failed
  std::filesystem::path log;
};

// How far a study has come.
struct StudyStatus {
  std::string name;
  std::vector<RunProgress> runs;

  static StudyStatus read(const Plan& plan, const Folder& folder);
  [[nodiscard]] size_t count(RunState state) const;

  // How many runs are in each state.
  [[nodiscard]] Json summary() const;
  // For the user's own eyes, since these quote the logs of failed runs.
  [[nodiscard]] Json to_json() const;
  [[nodiscard]] std::string text() const;
  // For a reader of the results: which runs they lack, and how many did not converge.
  [[nodiscard]] std::vector<std::string> shortcomings() const;
};

}  // namespace phdim
