// The tests that decide a verdict. Runs of one cell differ only by chance, so ranking within cells
// removes the hyperparameters' effect, whatever its form.
#pragma once

#include "phdim/audit/permutation.hpp"
#include "phdim/audit/sample.hpp"

namespace phdim {

inline constexpr std::string_view kConstantWithinCells =
    "the measure is constant within each configuration";

// `partial_spearman` and `partial_kendall`, for a sample with replicates.
Findings within_cell_tests(const Sample& sample, const Permutations& permutations);

// The variance of Fisher's z of a rank correlation is about this over (degrees of freedom − 2).
inline constexpr double kFisherVariance = 1.06;

}  // namespace phdim
