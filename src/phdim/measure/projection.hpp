// Coordinates in the span of a few anchors, found from the distances to them (landmark scaling).
// A projection only shortens, so its distances are lower bounds. The square root of a Manhattan
// distance is a Euclidean one, so the same serves both metrics.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

struct Projection {
  MatrixView points;
  std::vector<double> errors;  // how far rounding may have moved each point

  // `squares` holds the squared distance from every point to each anchor, point after point, each
  // within 2.1e-5 of the truth, relatively.
  static Projection make(std::span<const double> squares, std::span<const uint32_t> anchors);
};

}  // namespace phdim
