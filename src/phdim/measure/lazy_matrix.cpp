#include "phdim/measure/lazy_matrix.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace phdim {
namespace {

// Below these sizes, all distances cost less than the extra rounds of trees.
constexpr size_t kFewestPoints = 1024;
constexpr size_t kFewestColumns = 2048;
constexpr int kMostRounds = 24;
// Three computed distances stand in a bound, each off by up to 1e-5.
constexpr float kRounding = 4e-5F;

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
  if (count >= kFewestPoints && distances_->coordinates().varying >= kFewestColumns) {
    // A few tiles tell whether the points wander: far apart in order means far apart in space.
    constexpr size_t kNearLag = 16;
    const size_t far_lag = count / 3;
    std::vector<Tile> probes;
    for (size_t row = far_lag; row < count; row += count / 6)
      probes.insert(probes.end(),
                    {Tile::holding(row, row - kNearLag), Tile::holding(row, row - far_lag)});
    fill(probes, execution.silent());
    const float near = median_at_lag(kNearLag, probes);
    if (median_at_lag(far_lag, probes) > 2.5F * near) {
      std::vector<Tile> tiles = write_bounds(near, execution);
      for (size_t row = 0; row < count; ++row)
        tiles.push_back(Tile::holding(row, row - std::min<size_t>(row, 1)));
      resolve(std::move(tiles), execution);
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

// With a the anchor nearest to i, d(i, j) ≥ |d(j, a) − d(i, a)|, and the same with i and j
// exchanged.
std::vector<Tile> LazyMatrix::write_bounds(float near, const Execution& execution) {
  const size_t count = matrix_.size();
  std::vector<uint32_t> anchors(std::min<size_t>(round_up(count / 40, kStripPoints), 512));
  for (size_t anchor = 0; anchor < anchors.size(); ++anchor)
    anchors[anchor] = static_cast<uint32_t>((2 * anchor + 1) * count / (2 * anchors.size()));
  const std::vector<float> lengths =
      distances_ ? distances_->to_anchors(anchors, execution) : std::vector<float>();
  const auto from = [&](size_t point) {
    return std::span(lengths).subspan(point * anchors.size(), anchors.size());
  };
  std::vector<size_t> nearest(count);
  std::vector<float> radii(count);
  for (size_t point = 0; point < count; ++point) {
    nearest[point] =
        static_cast<size_t>(std::ranges::min_element(from(point)) - from(point).begin());
    radii[point] = from(point)[nearest[point]];
  }
  const auto gap = [](float first, float second) {
    return std::abs(first - second) - kRounding * std::max(first, second);
  };
  std::vector<Tile> tiles = all_tiles(count);
  std::vector<float> lowest(exact_.size(), INFINITY);
  parallel_for(tiles.size(), execution, "lower bounds", [&](size_t index) {
    const Tile tile = tiles[index];
    if (is_exact(tile)) return;
    float least = INFINITY;
    for (size_t row = tile.first_row; row < std::min(tile.first_row + kTileSide, count); ++row) {
      float* entries = matrix_.row(row);
      for (size_t point = tile.first_point; point < std::min(tile.first_point + kStripPoints, row);
           ++point) {
        entries[point] = std::max({0.0F, gap(from(point)[nearest[row]], radii[row]),
                                   gap(from(row)[nearest[point]], radii[point])});
        least = std::min(least, entries[point]);
      }
    }
    lowest[place_of(tile)] = least;
  });
  std::erase_if(tiles, [&](Tile tile) { return lowest[place_of(tile)] > 0.7F * near; });
  return tiles;
}

void LazyMatrix::fill(std::vector<Tile> tiles, const Execution& execution) {
  std::erase_if(tiles, [&](Tile tile) { return std::exchange(exact_[place_of(tile)], 1) != 0; });
  if (distances_) distances_->fill(tiles, matrix_, execution);
  pending_ -= tiles.size();
}

void LazyMatrix::resolve(std::vector<Tile> tiles, const Execution& execution) {
  fill(std::move(tiles), execution);
  if (++rounds_ > kMostRounds || skipped() < 0.25) resolve_all(execution);
}

void LazyMatrix::resolve_all(const Execution& execution) {
  if (pending_ > 0) fill(all_tiles(matrix_.size()), execution);
}

}  // namespace phdim
