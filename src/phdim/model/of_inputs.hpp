// Measures that move a classifier's inputs.
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

Estimate mixup_error(Examination& examination);
Estimate input_margin(Examination& examination);

}  // namespace phdim
