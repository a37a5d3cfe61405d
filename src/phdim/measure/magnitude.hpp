#pragma once

#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading.hpp"

namespace phdim {

// Solves exp(−tD) w = 1 over the distinct points. The magnitude is Σ w, and the positive
// magnitude Σ max(w, 0) (Andreeva et al. 2024). t is options.scale, or 1.
Readings read_magnitudes(Cloud& cloud, const MeasureOptions& options);

}  // namespace phdim
