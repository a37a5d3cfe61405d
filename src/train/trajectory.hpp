#pragma once

#include "phdim/measure/recorder.hpp"
#include "train/evaluator.hpp"
#include "train/sgd.hpp"

namespace phdim {

// Takes `iterates` more steps from step `first`, and records the weights and losses after each.
// `block` iterates gather on the network's device before they are copied to the host together.
// Returns false if a value was not finite.
bool record_trajectory(const Network& network, Sgd& sgd, Evaluator& evaluator, size_t first,
                       size_t iterates, size_t block, Recorder& recorder,
                       const Execution& execution);

}  // namespace phdim
