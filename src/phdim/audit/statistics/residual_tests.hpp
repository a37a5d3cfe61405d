#pragma once

#include "phdim/audit/statistics/permutation.hpp"
#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// The paper's test: regress the measure and the gap on a straight line in the controls, and
// correlate what is left. It rejects falsely where their effect is curved.
// Gives `linear_partial_spearman` and `linear_partial_kendall`.
Findings linear_partial_tests(const Sample& sample, const Permutations& permutations);

}  // namespace phdim
