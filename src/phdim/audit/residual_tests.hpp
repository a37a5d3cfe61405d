// Tests that regress the measure and the gap on hyperparameters, and correlate what is left.
#pragma once

#include "phdim/audit/permutation.hpp"
#include "phdim/audit/sample.hpp"

namespace phdim {

// The paper's: a straight line in the controls. It rejects falsely where their effect is curved.
// Gives `linear_partial_spearman` and `linear_partial_kendall`.
Findings linear_partial_tests(const Sample& sample, const Permutations& permutations);

// For tables without replicates: a flexible regression of ranks on every hyperparameter.
// Gives `partial_spearman` and `partial_kendall`, both approximate.
Findings flexible_partial_tests(const Sample& sample, const Permutations& permutations);

}  // namespace phdim
