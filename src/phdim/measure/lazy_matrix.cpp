#include "phdim/measure/lazy_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "phdim/measure/projection.hpp"

namespace phdim {
namespace {

// Below these sizes, all distances cost less than the extra rounds of trees.
constexpr size_t kFewestToSkip = 512;
constexpr size_t kFewestColumns = 2048;
constexpr int kMostRounds = 24;
// Both the projected distance and the true one are computed to within 1e-5.
constexpr double kRounding = 3e-5;

}  // namespace

LazyMatrix::LazyMatrix(const MatrixView& points, Metric metric, const Execution& execution)
    : distances_(metric == Metric::kPrecomputed
                     ? std::nullopt
                     : std::make_optional<Distances>(points, metric, execution)),
      matrix_(distances_ ? distances_->empty_matrix()
                         : DistanceMatrix::from_square(points, execution)) {
  if (!distances_) return;
  const size_t count = points.rows;
  pending_ = tile_count_ = all_tiles(count).size();
  exact_.resize(place_of(Tile::holding(count, count)) + 1);
  if (count >= kFewestToSkip && distances_->coordinates().varying >= kFewestColumns) {
    // A few tiles tell whether the points wander: far apart in order means far apart in space.
    constexpr size_t kNearLag = 16;
    const size_t far_lag = count / 3;
    std::vector<Tile> probes;
    for (size_t row = far_lag; row < count; row += count / 6)
      probes.insert(probes.end(),
                    {Tile::holding(row, row - kNearLag), Tile::holding(row, row - far_lag)});
    fill(probes, execution.silent());
    if (median_at_lag(far_lag, probes) > 2 * median_at_lag(kNearLag, probes)) {
      write_bounds(*distances_, metric, execution);
      fill_near_pairs(execution);
      return;
    }
  }
  resolve_all(execution);
}

size_t LazyMatrix::place_of(Tile tile) const {
  return tile.first_row / kTileSide * (matrix_.size() / kStripPoints + 1) +
         tile.first_point / kStripPoints;
}

float LazyMatrix::median_at_lag(size_t lag, std::span<const Tile> tiles) const {
  std::vector<float> lengths;
  for (const Tile& tile : tiles) {
    for (size_t row = std::max<size_t>(tile.first_row, lag);
         row < std::min(tile.first_row + kTileSide, matrix_.size()); ++row) {
      if (Tile::holding(row, row - lag) == tile) lengths.push_back(matrix_.entry(row, row - lag));
    }
  }
  std::ranges::sort(lengths);
  return lengths[lengths.size() / 2];
}

void LazyMatrix::write_bounds(const Distances& distances, Metric metric,
                              const Execution& execution) {
  const size_t count = matrix_.size();
  std::vector<uint32_t> anchors(kStripPoints * std::clamp<size_t>(count / 2000, 1, 3));
  for (size_t anchor = 0; anchor < anchors.size(); ++anchor)
    anchors[anchor] = static_cast<uint32_t>((2 * anchor + 1) * count / (2 * anchors.size()));
  const bool euclidean = metric == Metric::kEuclidean;
  std::vector<double> squares = distances.to_anchors(anchors, execution);
  for (double& length : squares) length *= euclidean ? length : 1;
  const Projection projection = Projection::make(squares, anchors);

  std::vector<Tile> tiles = all_tiles(count);
  std::erase_if(tiles, [&](Tile tile) { return is_exact(tile); });
  const Distances projected(projection.points, Metric::kEuclidean, execution);
  projected.fill(tiles, matrix_, execution);
  lowest_.assign(exact_.size(), INFINITY);
  parallel_for(tiles.size(), execution, "lower bounds", [&](size_t index) {
    const Tile tile = tiles[index];
    float least = INFINITY;
    for (size_t row = tile.first_row; row < std::min(tile.first_row + kTileSide, count); ++row) {
      float* entries = matrix_.row(row);
      for (size_t point = tile.first_point; point < std::min(tile.first_point + kStripPoints, row);
           ++point) {
        const double bound = std::max(0.0, entries[point] * projected.unit() * (1 - kRounding) -
                                               projection.errors[row] - projection.errors[point]);
        entries[point] = static_cast<float>(euclidean ? bound : bound * bound);
        least = std::min(least, entries[point]);
      }
    }
    lowest_[place_of(tile)] = least;
  });
}

// Tiles that are filled together share the reading of their points. So after the steps come all
// whose bound lies below the span of a few steps there, which a subset's tree has to bridge.
void LazyMatrix::fill_near_pairs(const Execution& execution) {
  constexpr size_t kSubsetLag = 8;
  const size_t count = matrix_.size();
  std::vector<Tile> tiles;
  for (size_t row = 1; row < count; ++row) tiles.push_back(Tile::holding(row, row - 1));
  fill(std::move(tiles), execution);

  std::vector<float> reach(count / kStripPoints + 1);
  for (size_t row = kSubsetLag; row < count; ++row) {
    float& longest = reach[row / kStripPoints];
    longest = std::max(longest, matrix_.entry(row, row - kSubsetLag));
  }
  tiles = all_tiles(count);
  std::erase_if(tiles, [&](Tile tile) {
    return lowest_[place_of(tile)] >
           std::min(reach[tile.first_row / kStripPoints], reach[tile.first_point / kStripPoints]);
  });
  fill(std::move(tiles), execution);
}

void LazyMatrix::fill(std::vector<Tile> tiles, const Execution& execution) {
  std::erase_if(tiles, [&](Tile tile) { return std::exchange(exact_[place_of(tile)], 1) != 0; });
  if (distances_) distances_->fill(tiles, matrix_, execution);
  pending_ -= tiles.size();
}

void LazyMatrix::resolve(std::vector<Tile> tiles, const Execution& execution) {
  // Where a tree took one bound, the next would take another nearly as low. So those that share
  // points with it are made exact too, and the later the round, the more of them.
  const float reach = 0.9F + 0.02F * static_cast<float>(++rounds_);
  std::vector<float> ceilings(matrix_.size() / kStripPoints + 1, -1);
  for (const Tile tile : tiles) {
    for (const size_t first : {tile.first_row, tile.first_point})
      ceilings[first / kStripPoints] =
          std::max(ceilings[first / kStripPoints], reach * lowest_[place_of(tile)]);
  }
  std::ranges::copy_if(all_tiles(matrix_.size()), std::back_inserter(tiles), [&](Tile tile) {
    return lowest_[place_of(tile)] <= std::max(ceilings[tile.first_row / kStripPoints],
                                               ceilings[tile.first_point / kStripPoints]);
  });
  fill(std::move(tiles), execution);
  if (rounds_ > kMostRounds || skipped() < 0.25) resolve_all(execution);
}

void LazyMatrix::resolve_all(const Execution& execution) {
  if (pending_ > 0) fill(all_tiles(matrix_.size()), execution);
}

}  // namespace phdim
