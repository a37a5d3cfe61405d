#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// The score of the PGDL competition (Jiang et al. 2020). Over all ordered pairs of models, let
// U = [gap_i > gap_j] and V = [measure_i > measure_j]. Given two hyperparameters, a cell is both
// models' values of them. The score is Σ_cells I(U;V) / Σ_cells H(U), at its minimum over the twos.
Finding pgdl_score(const Sample& sample);

}  // namespace phdim
