#include "phdim/audit/statistics/cell_residuals.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Terms = std::vector<ArrayXd>;

constexpr double kRounding = 1e-6;  // what is left of a regression that fits exactly

// The median distance between two normal values is this many of their deviations.
constexpr double kMedianDistance = 0.954;

std::vector<double> neighbouring_distances(const std::vector<double>& values, const Rows& cell) {
  std::vector<double> distances;
  for (size_t place = 1; place < cell.size(); ++place)
    distances.push_back(std::abs(values[cell[place]] - values[cell[place - 1]]));
  return distances;
}

// A run that stalled is far from its seeds in the gap and in any measure, which would pass for a
// link. So cells are cut where their sorted gaps leap. That looks at the gap alone, and leaves a
// test of the measure exact.
std::vector<Rows> cut_at_leaps(const Partition& peers, const std::vector<double>& gaps) {
  constexpr double kLeap = 4;  // deviations; two normal values are so far apart once in 200
  constexpr size_t kRunsForOwnSpread = 10;
  std::vector<double> distances;
  for (const Rows& cell : peers.parts)
    std::ranges::copy(neighbouring_distances(gaps, cell), std::back_inserter(distances));
  const double usual = distances.empty() ? 0 : quantile_of(distances, 0.5) / kMedianDistance;
  if (usual == 0) return peers.parts;
  std::vector<Rows> cells;
  for (Rows cell : peers.parts) {
    std::ranges::stable_sort(cell, {}, [&](uint32_t run) { return gaps[run]; });
    const std::vector<double> steps = neighbouring_distances(gaps, cell);
    // Sorted normal values lie about 3 / n deviations apart. A cell may be noisier than the usual.
    const double own = cell.size() < kRunsForOwnSpread
                           ? 0
                           : quantile_of(steps, 0.25) * static_cast<double>(cell.size()) / 3;
    cells.push_back({cell.front()});
    for (size_t place = 1; place < cell.size(); ++place) {
      if (steps[place - 1] > kLeap * std::max(usual, own)) cells.emplace_back();
      cells.back().push_back(cell[place]);
    }
  }
  for (Rows& cell : cells) std::ranges::sort(cell);
  return cells;
}

MatrixXd orthonormal_basis(const Terms& terms, size_t rows) {
  MatrixXd matrix(rows, terms.size());
  for (Eigen::Index term = 0; term < matrix.cols(); ++term)
    matrix.col(term) = terms[term].matrix().stableNormalized();
  if (matrix.size() == 0 || matrix.isZero()) return MatrixXd::Zero(matrix.rows(), 0);
  Eigen::ColPivHouseholderQR<MatrixXd> factors(matrix);
  factors.setThreshold(kRounding);
  return factors.householderQ() * MatrixXd::Identity(matrix.rows(), factors.rank());
}

void remove_span(const MatrixXd& basis, ArrayXd& values) {
  if (basis.cols() > 0) values -= (basis * (basis.transpose() * values.matrix())).array();
}

}  // namespace

CellResiduals::CellResiduals(const HeldFixed& fixed)
    : layout_(cut_at_leaps(fixed.peers, fixed.sample.gap)),
      equal_weights_(ArrayXd::Ones(std::ssize(layout_.runs))) {
  const Rows rows = pick(fixed.sample.rows, layout_.runs);
  for (const Factor& seed : fixed.sample.runs.seeds)
    seeds_.push_back(Partition::by(seed.codes, rows));

  constexpr size_t kFreedomForOwnRanks = 30;  // for each baseline
  const bool has_room =
      rows.size() - layout_.cells() >= kFreedomForOwnRanks * fixed.baselines.size();
  Terms curves;
  Terms ranks;
  const auto add_curve = [&](const ArrayXd& values) {
    const ArrayXd& centred = curves.emplace_back(layout_.centred(values));
    ranks.push_back(layout_.centred(Ranking(span_of(centred)).centred_ranks()));
  };
  for (const Series* baseline : fixed.baselines) {
    const ArrayXd values = array_of(pick(baseline->values, rows));
    add_curve(values);
    if ((values > 0).all()) add_curve(values.log());
    if (has_room) ranks.push_back(layout_.ranked_within_cells(values));
  }
  curves_ = orthonormal_basis(curves, rows.size());
  ranks_ = orthonormal_basis(ranks, rows.size());
  for (ArrayXd& term : ranks) subtract_seed_means(term, equal_weights_);
  ranks_without_seeds_ = orthonormal_basis(ranks, rows.size());
}

double CellResiduals::freedom() const {
  auto freedom = static_cast<double>(layout_.runs.size() - layout_.cells());
  for (const Partition& seed : seeds_) freedom -= static_cast<double>(seed.parts.size()) - 1;
  return freedom - static_cast<double>(ranks_.cols());
}

// Least squares would fit the noisiest cells, and carry their error into all the others. So each
// cell is weighted by how little it varies and how well it fits, in a few rounds. The seeds'
// effects are fitted too, lest they pass for the baselines', but they stay in the result.
ArrayXd CellResiduals::without_baselines(const ArrayXd& centred) const {
  constexpr int kRounds = 8;
  if (curves_.cols() == 0) return centred;
  const ArrayXd total_spreads = spreads(centred);
  ArrayXd weights = total_spreads.square().inverse();
  Eigen::VectorXd slopes;
  for (int round = 0; round < kRounds; ++round) {
    const auto less_seeds = [&](ArrayXd values) {
      subtract_seed_means(values, weights);
      return values;
    };
    const ArrayXd target = less_seeds(centred);
    MatrixXd terms = curves_;
    for (auto term : terms.colwise()) term = less_seeds(term);
    const Eigen::VectorXd roots = weights.sqrt();
    slopes = (roots.asDiagonal() * terms)
                 .colPivHouseholderQr()
                 .solve(roots.cwiseProduct(target.matrix()));
    weights = (total_spreads * spreads(target - (terms * slopes).array())).inverse();
  }
  return centred - (curves_ * slopes).array();
}

// Each run's cell's root mean square. That of a few runs can be tiny by chance, so a share of the
// usual one is added, which falls quickly with their number.
ArrayXd CellResiduals::spreads(const ArrayXd& values) const {
  ArrayXd spreads(values.size());
  ArrayXd shares(values.size());
  for (size_t cell = 0; cell < layout_.cells(); ++cell) {
    const auto size = static_cast<Eigen::Index>(layout_.size_of(cell));
    spreads.segment(layout_.starts[cell], size) =
        std::sqrt(values.segment(layout_.starts[cell], size).square().mean());
    shares.segment(layout_.starts[cell], size) = std::pow(size - 1, -2);
  }
  return spreads + shares * quantile_of({spreads.begin(), spreads.end()}, 0.5) +
         kRounding * kRounding;
}

std::optional<ArrayXd> CellResiduals::ranked(const ArrayXd& values) const {
  const ArrayXd left = without_baselines(layout_.centred(values).matrix().stableNormalized());
  if (left.matrix().norm() < 10 * kRounding) return std::nullopt;
  ArrayXd ranks = layout_.centred(Ranking(span_of(left)).centred_ranks());
  remove_span(ranks_, ranks);
  if (ranks.matrix().norm() < kRounding) return std::nullopt;
  return ranks;
}

void CellResiduals::subtract_seed_means(ArrayXd& values, const ArrayXd& weights) const {
  for (const Partition& seed : seeds_) {
    for (const Rows& runs : seed.parts) {
      if (runs.size() < 2) continue;
      double sum = 0;
      double total = 0;
      for (const uint32_t run : runs) {
        sum += weights[run] * values[run];
        total += weights[run];
      }
      for (const uint32_t run : runs) values[run] -= sum / total;
    }
  }
}

void CellResiduals::remove_seeds(ArrayXd& ranks) const {
  subtract_seed_means(ranks, equal_weights_);
  remove_span(ranks_without_seeds_, ranks);
}

}  // namespace phdim
