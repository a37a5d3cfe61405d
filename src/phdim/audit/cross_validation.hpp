#pragma once

#include "phdim/audit/sample.hpp"

namespace phdim {

// How well the gap of configurations never seen is predicted from the measure, from the
// hyperparameters, and from both: `r2_measure`, `r2_hyperparameters` and `r2_both`.
Findings cross_validated_r2(const Sample& sample, Random stream);

}  // namespace phdim
