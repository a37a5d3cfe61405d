// Measures from the gradients of single samples' losses.
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

Estimate gradient_noise(Examination& examination);
Estimate fisher_rao_norm(Examination& examination);

}  // namespace phdim
