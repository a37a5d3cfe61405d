// The rise in loss when each weight moves by a share of its own size (Andriushchenko et al. 2023).
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

Estimate adaptive_sharpness_mean(Examination& examination);
Estimate adaptive_sharpness_worst(Examination& examination);

}  // namespace phdim
