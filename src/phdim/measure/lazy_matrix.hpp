// Along a trajectory, most pairs of iterates are too far apart to be the edge of any tree. Their
// entries hold only a lower bound, from a Projection. If a minimum spanning tree of that
// matrix uses no bound, it is one of the true matrix too: the other entries could only grow.
#pragma once

#include <optional>

#include "phdim/measure/distances.hpp"

namespace phdim {

class LazyMatrix {
 public:
  // Bounds are used only where they look likely to save work. Consecutive points are always exact.
  LazyMatrix(const MatrixView& points, Metric metric, const Execution& execution);

  [[nodiscard]] const DistanceMatrix& entries() const { return matrix_; }
  [[nodiscard]] bool is_exact(Tile tile) const {
    return pending_ == 0 || exact_[place_of(tile)] != 0;
  }
  // The coordinates that vary, unless the distances were given.
  [[nodiscard]] std::optional<size_t> coordinates() const {
    return distances_ ? std::optional(distances_->coordinates().varying) : std::nullopt;
  }
  // The share of the tiles that hold bounds.
  [[nodiscard]] double skipped() const {
    return static_cast<double>(pending_) / static_cast<double>(tile_count_);
  }

  // Makes these tiles exact, and all others too once bounds have stopped paying.
  void resolve(std::vector<Tile> tiles, const Execution& execution);
  void resolve_all(const Execution& execution);

 private:
  [[nodiscard]] size_t place_of(Tile tile) const;
  [[nodiscard]] float median_at_lag(size_t lag, std::span<const Tile> tiles) const;
  void fill(std::vector<Tile> tiles, const Execution& execution);
  void fill_near_pairs(const Execution& execution);
  void write_bounds(const Distances& distances, Metric metric, const Execution& execution);

  std::optional<Distances> distances_;  // none for a precomputed matrix
  DistanceMatrix matrix_;
  std::vector<uint8_t> exact_;
  std::vector<float> lowest_;  // bound in each tile
  size_t tile_count_ = 1;
  size_t pending_ = 0;
  int rounds_ = 0;
};

}  // namespace phdim
