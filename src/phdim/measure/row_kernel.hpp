// The passes over a cloud's rows that precede its distances, compiled for each instruction set.
#pragma once

#include <array>
#include <span>

#include "phdim/measure/coordinates.hpp"

namespace phdim {

inline constexpr size_t kSurveyColumns = 2048;

// What the rows so far show of some columns.
template <class T>
struct ColumnRanges {
  std::array<T, kSurveyColumns> low;
  std::array<T, kSurveyColumns> high;
  std::array<T, kSurveyColumns> smallest;  // magnitude but zero
  std::array<T, kSurveyColumns> rounding;  // to float32, summed; NaN once a value is not finite
};

void widen_ranges(std::span<const float> row, ColumnRanges<float>& ranges);
void widen_ranges(std::span<const double> row, ColumnRanges<double>& ranges);

// Writes the panel's columns, times `scale`, side by side. `values` start at its first column, and
// `packed` has room for 16 more than it needs.
void pack_panel(const Panel& panel, const float* values, float scale, float* packed);
void pack_panel(const Panel& panel, const double* values, double scale, double* packed);

}  // namespace phdim
