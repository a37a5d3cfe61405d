#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// For each hyperparameter that varies, `agreement` with a group like vary=width: of the pairs of
// configurations that differ in it alone, the share in which the measure moves with the gap as the
// sign of `tau` says. A tie counts half, and a pair counts as far as its gaps differ by more than
// their noise. `gap_error` is the standard error of a configuration's mean gap.
Findings agreements(const Sample& sample, double tau, double gap_error);

// Whether any two configurations differ in just one hyperparameter.
bool has_neighbouring_cells(const Sample& sample);

}  // namespace phdim
