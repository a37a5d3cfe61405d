#pragma once

#include <algorithm>
#include <memory>

#include "phdim/core/execution.hpp"
#include "phdim/core/matrix.hpp"

namespace phdim {

// The lower triangle of a distance matrix, in float32. An entry times unit() is a distance: the
// unit is a power of two, which keeps clouds of any scale within float32's range.
class DistanceMatrix {
 public:
  DistanceMatrix(size_t points, double unit);

  static size_t bytes_for(size_t points) { return sizeof(float) * (points * (points - 1) / 2 + 1); }
  // Refuses more points than the limit or the memory allow.
  static void require_room(size_t points);

  // Checks a full matrix that the user gives: symmetric, not negative, zero on the diagonal.
  static DistanceMatrix from_square(const MatrixView& square, const Execution& execution);
  [[nodiscard]] MatrixView to_square() const;

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] double unit() const { return unit_; }
  // The entries (point, 0) ... (point, point - 1).
  [[nodiscard]] float* row(size_t point) { return entries_.get() + point * (point - 1) / 2; }
  [[nodiscard]] const float* row(size_t point) const {
    return entries_.get() + point * (point - 1) / 2;
  }
  [[nodiscard]] float entry(size_t first, size_t second) const {
    return first == second ? 0 : row(std::max(first, second))[std::min(first, second)];
  }

 private:
  size_t size_;
  double unit_;
  std::shared_ptr<float> entries_;
};

}  // namespace phdim
