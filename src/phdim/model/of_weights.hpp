// Measures that sum up the layers. F is a Frobenius norm, and s a largest singular value.
#pragma once

#include "phdim/model/examination.hpp"
#include "phdim/model/layer_figures.hpp"

namespace phdim {

Estimate parameter_count(Examination& examination);
Estimate log_spectral_product(Examination& examination);
Estimate log_frobenius_product(Examination& examination);
Estimate stable_rank_sum(Examination& examination);
Estimate weight_effective_rank(Examination& examination);
Estimate power_law_alpha(Examination& examination);
Estimate weighted_alpha(Examination& examination);
Estimate distance_from_init(Examination& examination);
Estimate spectral_distance_from_init(Examination& examination);
// Σ ‖W − W⁰‖² / s²
double relative_change_sum(Examination& examination);

// For Examination::once.
std::vector<LayerNorms> find_norms(Examination& examination);
std::vector<LayerNorms> find_changes(Examination& examination);
std::vector<std::optional<LayerTail>> find_tails(Examination& examination);

}  // namespace phdim
