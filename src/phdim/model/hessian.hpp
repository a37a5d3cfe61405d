// Measures of the Hessian of the subset's mean loss, from its products with vectors.
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

// The largest eigenvalue, not the largest in size. Its error is the residual: some eigenvalue lies
// at most that far away.
Estimate hessian_top_eigenvalue(Examination& examination);
Estimate hessian_trace(Examination& examination);

}  // namespace phdim
