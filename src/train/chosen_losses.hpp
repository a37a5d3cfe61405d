#pragma once

#include <span>

#include "phdim/measure/loss_choice.hpp"
#include "train/iterates.hpp"
#include "train/run_setup.hpp"

namespace phdim {

// Writes the weighted losses of the chosen samples, with a row for each of the wanted iterates.
// Throws NotFinite if one is not.
void evaluate_choice(const RunSetup& setup, const SampleSet& samples, const LossChoice& choice,
                     Iterates& iterates, std::span<const size_t> wanted, float* rows,
                     const Execution& execution);

}  // namespace phdim
