// The inner loop of all distances, compiled for each instruction set and chosen at run time.
#pragma once

#include <cstddef>

#include "phdim/measure/metric.hpp"

namespace phdim {

inline constexpr size_t kTileRows = 4;      // points that meet a strip at once
inline constexpr size_t kStripPoints = 64;  // points side by side in a strip
inline constexpr size_t kPanelColumns = 512;

// One strip of points against a list of others, over one panel of coordinates.
template <class T>
struct StripWork {
  const T* rows;     // [row_count][row_stride]
  size_t row_count;  // a multiple of kTileRows
  size_t row_stride;
  const T* strip;  // [columns][kStripPoints], aligned to 64 bytes
  size_t columns;  // at most kPanelColumns
  double* sums;    // [row_count][kStripPoints], aligned to 64 bytes
};

// Turns kStripPoints rows, `stride` apart and readable up to a multiple of 4 columns, into a strip.
void transpose_strip(const float* rows, size_t stride, size_t columns, float* strip);
void transpose_strip(const double* rows, size_t stride, size_t columns, double* strip);

// Adds Σ (row − point)² for the Euclidean metric, or Σ |row − point| for Manhattan, to `sums`.
void add_strip_sums(Metric metric, const StripWork<float>& work);
void add_strip_sums(Metric metric, const StripWork<double>& work);

}  // namespace phdim
