#pragma once

#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading.hpp"

namespace phdim {

// The persistent-homology dimension (Birdal et al. 2021). For n points of a set of dimension d,
// E_α grows as n^m with m = 1 − α/d, so d = α / (1 − m).
//
// The standard error covers the drawing of subsets alone. Dimensions of trajectories compare only
// at equal length and stride.
Reading ph_dimension(Cloud& cloud, const MeasureOptions& options = {});
// Checks the points, and chooses the metric, as checked_metric() does.
Reading ph_dimension(const MatrixView& points, std::optional<Metric> metric = std::nullopt,
                     const MeasureOptions& options = {}, const Execution& execution = {});

Readings read_ph_dimension(Cloud& cloud, const MeasureOptions& options);

}  // namespace phdim
