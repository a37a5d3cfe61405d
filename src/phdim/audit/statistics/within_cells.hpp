#pragma once

#include "phdim/audit/statistics/held_fixed.hpp"
#include "phdim/audit/statistics/permutation.hpp"

namespace phdim {

// The test of a link among replicates: correlate the ranked residuals of measure and gap, and
// permute the gap's within cells. The `measures` are alike, and share each permutation.
std::vector<Link> links_within_cells(std::span<const HeldFixed* const> measures,
                                     const Permutations& permutations);

}  // namespace phdim
