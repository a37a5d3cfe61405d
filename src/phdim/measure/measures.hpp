// Measures a cloud of points or a recorded trajectory.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "phdim/core/recording.hpp"
#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading.hpp"

namespace phdim {

// Of the measures of points.
std::vector<std::string> measure_names();

// With no names: lifetime_sum and ph_dimension. Checks the points, and chooses the metric, as
// checked_metric() does.
Readings measure_points(const MatrixView& points, std::optional<Metric> metric,
                        std::span<const std::string> names = {}, const MeasureOptions& options = {},
                        const Execution& execution = {});

// A measure's name gives NAME_euclidean, of the weights, and NAME_loss; either may be named alone.
// With no names: ph_dimension. weight_norm and step_size always come. Without recorded losses,
// NAME_loss comes only if named, and with no value. If
// `distances` is given, it receives the recording with distance matrices in place of the iterates.
Readings measure_recording(const Recording& recording, std::span<const std::string> names = {},
                           MeasureOptions options = {}, const Execution& execution = {},
                           Recording* distances = nullptr);

// The paper's Dim 2 alone, with the default options.
Reading loss_dimension(const Recording& recording, const Execution& execution = {});

// Reads the weights alone, as points, and also gives weight_norm and step_size.
Readings measure_weights(const Recording& recording, Metric metric,
                         std::span<const std::string> names = {}, MeasureOptions options = {},
                         const Execution& execution = {});

}  // namespace phdim
