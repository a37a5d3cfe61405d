#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// After Dziugaite et al. 2020: for each two configurations that differ in one hyperparameter, the
// share of pairs of their runs in which measure and gap move in opposite directions. A tie counts
// half. Gives `sign_error_mean` and `sign_error_max`.
Findings sign_errors(const Sample& sample);

}  // namespace phdim
