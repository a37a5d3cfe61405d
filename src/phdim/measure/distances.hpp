// Fills a distance matrix from points, tile by tile.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phdim/measure/coordinates.hpp"
#include "phdim/measure/distance_kernel.hpp"
#include "phdim/measure/distance_matrix.hpp"

namespace phdim {

// The pairs of kTileSide consecutive points with a strip of kStripPoints others.
inline constexpr size_t kTileSide = 32;
struct Tile {
  uint32_t first_row;    // a multiple of kTileSide
  uint32_t first_point;  // a multiple of kStripPoints, at most first_row

  static Tile holding(size_t first, size_t second);
  auto operator<=>(const Tile&) const = default;
};

// The tiles that cover the lower triangle.
std::vector<Tile> all_tiles(size_t points);

// Computes distances within 1e-5, relatively, of a float64 computation. It reads the points anew
// at each call, so they must outlive it.
class Distances {
 public:
  Distances(MatrixView points, Metric metric, const Execution& execution);

  [[nodiscard]] double unit() const { return 1 / scale_; }
  [[nodiscard]] DistanceMatrix empty_matrix() const { return {points_.rows, unit()}; }
  [[nodiscard]] const Coordinates& coordinates() const { return coordinates_; }

  void fill(std::span<const Tile> tiles, DistanceMatrix& matrix, const Execution& execution) const;

  // The distances from every point to the `anchors`, at [point * anchors + anchor], in the matrix's
  // unit.
  [[nodiscard]] std::vector<double> to_anchors(std::span<const uint32_t> anchors,
                                               const Execution& execution) const;

 private:
  MatrixView points_;
  Metric metric_;
  Coordinates coordinates_;
  double scale_;
};

}  // namespace phdim
