#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// How well the gap of configurations never seen is predicted from the measure, from the
// hyperparameters, and from both: `r2_measure`, `r2_hyperparameters` and `r2_both`.
Findings cross_validated_r2(const Sample& sample, Random stream);

// How well a line in the measure's normal scores carries over to levels never seen: `transfer_r2`
// for each hyperparameter, with a group like vary=width, and then the worst of them.
Findings transfer_r2(const Sample& sample);

}  // namespace phdim
