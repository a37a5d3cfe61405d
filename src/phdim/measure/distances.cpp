#include "phdim/measure/distances.hpp"

#include <hwy/aligned_allocator.h>

#include <cfloat>
#include <cmath>
#include <map>
#include <numeric>

#include "phdim/core/error.hpp"
#include "phdim/measure/row_kernel.hpp"

namespace phdim {
namespace {

// Pairs that are computed together, so that each of their points is packed once a panel.
struct TileBatch {
  struct Piece {
    size_t strip;      // which kStripPoints of `points`
    size_t first_row;  // among `rows`
    size_t row_count;
  };
  std::vector<uint32_t> rows;
  std::vector<uint32_t> points;
  std::vector<Piece> pieces;  // in order of their strips
};

// Appends first ... first + count - 1; past the end of the cloud its last point stands in.
void append_points(std::vector<uint32_t>& list, size_t first, size_t count, size_t cloud_size) {
  for (size_t point = first; point < first + count; ++point)
    list.push_back(static_cast<uint32_t>(std::min(point, cloud_size - 1)));
}

// Tiles that lie in one square block make a batch. Larger blocks pack less often; smaller ones
// give a small cloud enough batches for all threads.
std::vector<TileBatch> make_batches(std::span<const Tile> tiles, size_t cloud_size) {
  const size_t block =
      std::clamp(round_up(cloud_size / 8, kStripPoints), kStripPoints, size_t{512});
  std::map<std::pair<size_t, size_t>, std::vector<Tile>> blocks;
  for (const Tile& tile : tiles)
    blocks[{tile.first_row / block, tile.first_point / block}].push_back(tile);

  std::vector<TileBatch> batches;
  for (auto& [position, members] : blocks) {
    TileBatch& batch = batches.emplace_back();
    std::map<size_t, size_t> row_places;
    std::ranges::sort(members);
    for (const Tile& tile : members) {
      if (row_places.try_emplace(tile.first_row, batch.rows.size()).second)
        append_points(batch.rows, tile.first_row, kTileSide, cloud_size);
    }
    std::ranges::stable_sort(members, {}, &Tile::first_point);
    for (const Tile& tile : members) {
      if (batch.points.empty() ||
          batch.points[batch.points.size() - kStripPoints] != tile.first_point) {
        append_points(batch.points, tile.first_point, kStripPoints, cloud_size);
      }
      const size_t rows = std::min(kTileSide, round_up(cloud_size - tile.first_row, kTileRows));
      batch.pieces.push_back(
          {batch.points.size() / kStripPoints - 1, row_places[tile.first_row], rows});
    }
  }
  std::ranges::stable_sort(batches, std::greater(),
                           [](const TileBatch& batch) { return batch.pieces.size(); });
  return batches;
}

// The sums of one batch: kStripPoints for each row of each piece, in order.
template <class T>
hwy::AlignedFreeUniquePtr<double[]> batch_sums(const MatrixView& points, Metric metric,
                                               const Coordinates& coordinates, T scale,
                                               const TileBatch& batch) {
  size_t sum_count = 0;
  for (const TileBatch::Piece& piece : batch.pieces) sum_count += piece.row_count * kStripPoints;
  auto sums = hwy::AllocateAligned<double>(sum_count);
  // One line more than a panel, so that a tile's rows fall in different cache sets.
  const size_t stride = std::min(coordinates.varying, kPanelColumns) + 16;
  const auto rows = hwy::AllocateAligned<T>(batch.rows.size() * stride);
  const auto strip_rows = hwy::AllocateAligned<T>(kStripPoints * stride);
  const auto strip = hwy::AllocateAligned<T>(stride * kStripPoints);
  if (!sums || !rows || !strip_rows || !strip) throw std::bad_alloc();
  std::fill_n(sums.get(), sum_count, 0.0);

  std::vector<T> buffer;
  for (const Panel& panel : coordinates.panels) {
    const size_t columns = panel.offsets.size();
    buffer.resize(panel.span());
    const auto pack = [&](std::span<const uint32_t> list, T* packed) {
      for (size_t at = 0; at < list.size(); ++at, packed += stride) {
        points.prefetch(list[std::min(at + 2, list.size() - 1)], panel.first, panel.span());
        pack_panel(panel, points.peek(list[at], panel.first, std::span(buffer)), scale, packed);
      }
    };
    pack(batch.rows, rows.get());
    double* piece_sums = sums.get();
    size_t packed_strip = SIZE_MAX;
    for (const TileBatch::Piece& piece : batch.pieces) {
      if (std::exchange(packed_strip, piece.strip) != piece.strip) {
        pack(std::span(batch.points).subspan(piece.strip * kStripPoints, kStripPoints),
             strip_rows.get());
        transpose_strip(strip_rows.get(), stride, columns, strip.get());
      }
      add_strip_sums(metric, StripWork<T>{rows.get() + piece.first_row * stride, piece.row_count,
                                          stride, strip.get(), columns, piece_sums});
      piece_sums += piece.row_count * kStripPoints;
    }
  }
  if (metric == Metric::kEuclidean)
    std::for_each_n(sums.get(), sum_count, [](double& sum) { sum = std::sqrt(sum); });
  return sums;
}

// Calls take(row, the strip's points, their distances from it) for each row of each piece.
template <class Take>
void compute_batch(const MatrixView& points, Metric metric, const Coordinates& coordinates,
                   double scale, const TileBatch& batch, const Take& take) {
  // Below this, float32 may have lost squares to underflow; only double can tell them from zero.
  constexpr double kSmallestSafe = 0x1p-40;
  const bool may_underflow = coordinates.smallest * scale * FLT_EPSILON < kSmallestSafe;
  hwy::AlignedFreeUniquePtr<double[]> lengths;
  const auto for_each_row = [&](const auto& visit) {
    const double* row_lengths = lengths.get();
    for (const TileBatch::Piece& piece : batch.pieces) {
      for (size_t row = 0; row < piece.row_count; ++row, row_lengths += kStripPoints) {
        visit(batch.rows[piece.first_row + row], &batch.points[piece.strip * kStripPoints],
              row_lengths);
      }
    }
  };
  bool trusted = coordinates.fit_float32;
  if (trusted) lengths = batch_sums(points, metric, coordinates, static_cast<float>(scale), batch);
  if (trusted && may_underflow) {
    for_each_row([&](size_t row, const uint32_t* strip, const double* row_lengths) {
      for (size_t at = 0; at < kStripPoints; ++at)
        trusted = trusted && (row_lengths[at] >= kSmallestSafe || strip[at] == row);
    });
  }
  if (!trusted) lengths = batch_sums(points, metric, coordinates, scale, batch);
  for_each_row(take);
}

}  // namespace

Tile Tile::holding(size_t first, size_t second) {
  return {static_cast<uint32_t>(std::max(first, second) / kTileSide * kTileSide),
          static_cast<uint32_t>(std::min(first, second) / kStripPoints * kStripPoints)};
}

std::vector<Tile> all_tiles(size_t points) {
  std::vector<Tile> tiles;
  for (uint32_t row = 0; row < points; row += kTileSide) {
    for (uint32_t point = 0; point <= row; point += kStripPoints) tiles.push_back({row, point});
  }
  return tiles;
}

Distances::Distances(MatrixView points, Metric metric, const Execution& execution)
    : points_(std::move(points)),
      metric_(metric),
      coordinates_(survey_coordinates(points_, execution)),
      scale_(safe_scale(coordinates_.largest, coordinates_.fit_float32)) {}

void Distances::fill(std::span<const Tile> tiles, DistanceMatrix& matrix,
                     const Execution& execution) const {
  const bool may_vanish = coordinates_.smallest * scale_ * DBL_EPSILON < FLT_MIN;
  const std::vector<TileBatch> batches = make_batches(tiles, points_.rows);
  parallel_for(batches.size(), execution, "distances", [&](size_t index) {
    compute_batch(points_, metric_, coordinates_, scale_, batches[index],
                  [&](size_t row, const uint32_t* strip, const double* lengths) {
                    const size_t count = std::min(kStripPoints, row - strip[0]);
                    float* entries = matrix.row(row) + strip[0];
                    for (size_t at = 0; at < count; ++at)
                      entries[at] = static_cast<float>(lengths[at]);
                    for (size_t at = 0; may_vanish && at < count; ++at) {
                      if (entries[at] >= FLT_MIN || lengths[at] == 0) continue;
                      refuse(
                          "rows {} and {} are {:.3g} apart, expected 0 or at least 1e-50 of the "
                          "largest coordinate, {:.3g}",
                          strip[at] + 1, row + 1, lengths[at] / scale_, coordinates_.largest);
                    }
                  });
  });
}

std::vector<double> Distances::to_anchors(std::span<const uint32_t> anchors,
                                          const Execution& execution) const {
  constexpr size_t kRows = 320;
  std::vector<double> lengths(points_.rows * anchors.size());
  parallel_for(divide_up(points_.rows, kRows), execution, "lower bounds", [&](size_t index) {
    TileBatch batch{.points = {anchors.begin(), anchors.end()}};
    append_points(batch.rows, index * kRows,
                  round_up(std::min(kRows, points_.rows - index * kRows), kTileRows), points_.rows);
    for (size_t strip = 0; strip < anchors.size() / kStripPoints; ++strip)
      batch.pieces.push_back({strip, 0, batch.rows.size()});
    compute_batch(points_, metric_, coordinates_, scale_, batch,
                  [&](size_t row, const uint32_t* strip, const double* row_lengths) {
                    std::copy_n(row_lengths, kStripPoints,
                                &lengths[row * anchors.size() + (strip - batch.points.data())]);
                  });
  });
  return lengths;
}

}  // namespace phdim
