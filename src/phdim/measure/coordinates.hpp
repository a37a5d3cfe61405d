// One pass over a cloud, which finds what the distance kernel needs to know about it.
#pragma once

#include <cstdint>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/core/matrix.hpp"

namespace phdim {

// Up to kPanelColumns columns that vary. Constant ones add nothing to any distance.
struct Panel {
  size_t first = 0;
  std::vector<uint32_t> offsets;  // from `first`, ascending
  std::vector<uint8_t> bits;      // the same, as a bit for each column

  [[nodiscard]] size_t span() const { return offsets.back() + size_t{1}; }
};

struct Coordinates {
  std::vector<Panel> panels;
  size_t varying = 0;
  double largest = 0;       // magnitude among the columns that vary
  double smallest = 0;      // magnitude but zero among them
  bool fit_float32 = true;  // every value exactly
};

// Refuses NaN and infinity, naming the row and column.
Coordinates survey_coordinates(const MatrixView& points, const Execution& execution);

// A power of two that brings `largest` near 2^40, where float32 squares of the largest differences
// do not overflow, and those of differences 10^30 times smaller do not vanish.
double safe_scale(double largest, bool in_float32);

}  // namespace phdim
