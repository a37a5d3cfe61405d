#pragma once

#include <chrono>
#include <filesystem>
#include <optional>

#include "phdim/core/run_status.hpp"
#include "train/learner.hpp"

namespace phdim {

// How far one stretch of training has come. With the learner, it is all that it needs to go on.
struct Convergence {
  size_t steps = 0;
  double checked_loss = -1;         // at the last check; negative before the first
  std::optional<RunStatus> status;  // none while it goes on
};

struct TrainingState {
  Convergence random_labels;  // of an adversarial start
  Convergence true_labels;
};

class TrainingCheckpoint {
 public:
  // `identity` stands for the run's settings and data. Another run's checkpoint is never used.
  TrainingCheckpoint(std::filesystem::path path, std::string identity, Learner& learner);

  // Loads the learner and returns the state, or returns a fresh state.
  TrainingState resume();
  // Saves if the last save is long enough ago: a minute, or PHDIM_CHECKPOINT_SECONDS.
  void save_if_due(const TrainingState& state);
  void remove() const { std::filesystem::remove(path_); }

 private:
  std::filesystem::path path_;
  std::string identity_;
  Learner& learner_;
  std::chrono::duration<double> interval_{60};
  std::chrono::steady_clock::time_point saved_ = std::chrono::steady_clock::now();
};

}  // namespace phdim
