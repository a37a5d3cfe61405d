// Measures from one pass over all the training data. γ is the margin that a tenth of it lacks.
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

Estimate inverse_margin(Examination& examination);
Estimate output_entropy(Examination& examination);
Estimate calibration_error(Examination& examination);
Estimate log_path_norm(Examination& examination);
Estimate log_path_norm_over_margin(Examination& examination);
Estimate log_spectral_over_margin(Examination& examination);
Estimate log_spectral_init_over_margin(Examination& examination);

// m, the samples of all the data.
double training_samples(Examination& examination);

}  // namespace phdim
