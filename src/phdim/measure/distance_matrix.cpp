#include "phdim/measure/distance_matrix.hpp"

#include <cfloat>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/machine.hpp"
#include "phdim/core/pages.hpp"
#include "phdim/measure/coordinates.hpp"

namespace phdim {

DistanceMatrix::DistanceMatrix(size_t points, double unit)
    : size_(points),
      unit_(unit),
      entries_(std::static_pointer_cast<float>(allocate_pages(bytes_for(points)))) {}

void DistanceMatrix::require_room(size_t points) {
  if (points > limits::kPoints)
    refuse("found {} points, expected at most {}; is there one point a row?", points,
           limits::kPoints);
  require_memory(static_cast<double>(bytes_for(points)),
                 fmt::format("the distance matrix of {} points", points));
}

DistanceMatrix DistanceMatrix::from_square(const MatrixView& square, const Execution& execution) {
  const size_t count = square.rows;
  if (square.columns != count)
    refuse("found {} rows and {} columns, expected a square distance matrix", count,
           square.columns);
  const double largest =
      std::max(survey_coordinates(square, execution).largest, std::abs(square.at(0, 0)));
  const double scale = safe_scale(largest, false);
  DistanceMatrix matrix(count, 1 / scale);

  // Rounding in whatever made the matrix passes: a millionth of the largest entry, and between
  // the two triangles also 1e-4 of the entry itself.
  const double slack = 1e-6 * largest;
  MatrixView transposed = square;
  std::swap(transposed.row_stride, transposed.column_stride);
  constexpr size_t kBlock = 64;  // the transposed reads of a block stay in cache
  parallel_for(divide_up(count, kBlock), execution, "checking distances", [&](size_t block) {
    const size_t end = std::min(count, (block + 1) * kBlock);
    std::array<double, kBlock> below{};
    std::array<double, kBlock> above{};
    for (size_t first = 0; first < end; first += kBlock) {
      for (size_t row = block * kBlock; row < end; ++row) {
        const size_t width = std::min(kBlock, row + 1 - first);
        square.read(row, first, std::span(below).first(width));
        transposed.read(row, first, std::span(above).first(width));
        for (size_t at = 0; at < width; ++at) {
          const size_t column = first + at;
          const auto reject = [&](size_t i, size_t j, const std::string& expected) {
            refuse("row {}, column {} (counted from 1): found {}, expected {}", i + 1, j + 1,
                   square.at(i, j), expected);
          };
          if (column == row) {
            if (std::abs(below[at]) > slack)
              reject(row, row, "0 on the diagonal of a distance matrix");
            continue;
          }
          if (above[at] < -slack) reject(column, row, "a distance, which is not negative");
          if (below[at] < -slack) reject(row, column, "a distance, which is not negative");
          const double mean = std::max(0.0, below[at] / 2 + above[at] / 2);
          if (std::abs(below[at] - above[at]) > slack + 1e-4 * mean) {
            reject(column, row,
                   fmt::format("{} as at row {}, column {}: a distance matrix is symmetric",
                               below[at], row + 1, column + 1));
          }
          if (mean > 0 && mean * scale < FLT_MIN)
            reject(row, column, "0, or at least 1e-50 of the largest distance");
          matrix.row(row)[column] = static_cast<float>(mean * scale);
        }
      }
    }
  });
  return matrix;
}

MatrixView DistanceMatrix::to_square() const {
  std::vector<float> square(size_ * size_);
  for (size_t i = 0; i < size_; ++i) {
    for (size_t j = 0; j < i; ++j)
      square[i * size_ + j] = square[j * size_ + i] = static_cast<float>(row(i)[j] * unit_);
  }
  return MatrixView::owning(std::move(square), size_);
}

}  // namespace phdim
