// Conditional mutual information, in nats, of the measure and the gap given the hyperparameters.
// H0: the hyperparameters explain both. H1: a direct link remains.
#pragma once

#include "phdim/audit/statistics/permutation.hpp"
#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// With replicates: quantile bins, and permutations within cells.
Finding binned_cmi(const Sample& sample, const Permutations& permutations);

// Without them: nearest neighbours on ranks, and permutations among neighbours (Runge 2018).
Finding neighbour_cmi(const Sample& sample, const Permutations& permutations);

}  // namespace phdim
