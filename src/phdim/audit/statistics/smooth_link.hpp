#pragma once

#include "phdim/audit/statistics/held_fixed.hpp"

namespace phdim {

// The test of a link without replicates: correlate what a smooth fit leaves of measure and gap, and
// allow for the fit's own error, which the two share. The `measures` are alike, and share the fit.
std::vector<Link> links_beyond_a_smooth_fit(std::span<const HeldFixed* const> measures,
                                            Random stream);

// The deviation of the gap about a smooth fit of the hyperparameters.
double noise_of_the_gap(const Sample& sample, Random stream);

}  // namespace phdim
