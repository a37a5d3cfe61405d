#pragma once

#include <filesystem>
#include <optional>

#include "phdim/core/execution.hpp"
#include "phdim/core/recording.hpp"
#include "train/run_setup.hpp"
#include "train/sgd.hpp"

namespace phdim {

struct Trajectory {
  Recording recording;
  // The standard error that loss_tolerance leaves in Dim 2, as a share of it.
  std::optional<double> choice_error = 0;
};

// Takes the run's `iterates` more steps from step `first`, and records the weights and losses
// after each. What is too large for memory goes to `folder`. None if a value was not finite.
std::optional<Trajectory> record_trajectory(const RunSetup& setup, Learner& learner, Sgd& sgd,
                                            size_t first, const std::filesystem::path& folder,
                                            const Execution& execution);

}  // namespace phdim
