#pragma once

#include <optional>
#include <vector>

namespace phdim {

// The exponent α of a power law in the tail of these eigenvalues (Clauset et al. 2009), as
// WeightWatcher fits it. The tail starts where the Kolmogorov-Smirnov distance is least. There is
// none under 20 eigenvalues, or if all are equal.
std::optional<double> tail_exponent(std::vector<double> eigenvalues);

}  // namespace phdim
