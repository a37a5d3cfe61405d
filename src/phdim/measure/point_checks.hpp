// Arrays that are given as points, and are something else in whole or in part.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "phdim/core/matrix.hpp"
#include "phdim/measure/metric.hpp"

namespace phdim {

// The metric that was named, or else the Euclidean one. Refuses points of which a column counts
// the rows, and with no metric named, what looks like a distance matrix.
Metric checked_metric(const MatrixView& points, std::optional<Metric> named);

struct PreparedPoints {
  MatrixView points;
  std::vector<std::string> notes;  // on how the array was understood
};

// Leaves out the columns that their names show to be counters, such as `step`. `names` has one for
// each column, or is empty.
PreparedPoints prepare_points(const MatrixView& points, std::span<const std::string> names);

}  // namespace phdim
