// Jiang et al.'s (2020) measures from σ, the noise on the weights that costs 0.1 of accuracy.
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

Estimate pacbayes_flatness(Examination& examination);
Estimate pacbayes_orig(Examination& examination);
Estimate pacbayes_init(Examination& examination);
Estimate pacbayes_magnitude_flatness(Examination& examination);

}  // namespace phdim
