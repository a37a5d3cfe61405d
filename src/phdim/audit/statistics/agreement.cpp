#include "phdim/audit/statistics/agreement.hpp"

#include <algorithm>
#include <array>
#include <boost/math/distributions/fisher_f.hpp>
#include <cmath>

#include "phdim/audit/statistics/cell_means.hpp"
#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

// The cells of each slice in which only `factor` varies. Of a long slice, evenly spaced ones.
std::vector<Rows> cells_along(const Sample& sample, const Factor& factor) {
  constexpr size_t kMostCells = 300;
  std::vector<Rows> lines;
  for (const Rows& slice : sample.slices(factor, false).parts) {
    Rows cells = pick(sample.cells.of, slice);
    std::ranges::sort(cells);
    cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
    if (cells.size() < 2) continue;
    const size_t count = std::min(cells.size(), kMostCells);
    Rows& line = lines.emplace_back();
    for (size_t place = 0; place < count; ++place)
      line.push_back(cells[place * cells.size() / count]);
  }
  return lines;
}

// 2Φ(|Δ| / (√2 error)) − 1.68, and not below 0: nothing within one deviation of the difference
// (Dziugaite et al. 2020).
double weight_of(double difference, double error) {
  if (difference == 0) return 0;
  return std::max(0.0, std::erf(std::abs(difference) / (2 * error)) - 0.68);
}

// Of many pairs, a third differ by over one deviation through noise alone, and no measure can order
// those. So the hyperparameter as a whole must move the gap, by an F-test at 1%, and by so much
// that an oracle would agree in four pairs of five.
bool moves_the_gap(const Sample& sample, const std::vector<Rows>& lines, const CellMeans& gap,
                   double error) {
  constexpr double kSmallestRatio = 1.5;
  double squares = 0;
  double freedom = 0;
  for (const Rows& cells : lines) {
    const Eigen::ArrayXd means = array_of(pick(gap.means, cells));
    squares += (means - means.mean()).square().sum();
    freedom += static_cast<double>(cells.size() - 1);
  }
  // A smooth fit takes up to about half of the runs' freedom.
  const size_t noise_freedom =
      sample.replicated() ? sample.size() - gap.means.size() : sample.size() / 2;
  const double critical =
      quantile(boost::math::fisher_f(freedom, static_cast<double>(noise_freedom)), 0.99);
  return squares / freedom > std::max(kSmallestRatio, critical) * error * error;
}

void set_wilson_interval(Finding& finding, double share, double trials) {
  const double spare = kNormalQuantile * kNormalQuantile / trials;
  const double centre = (share + spare / 2) / (1 + spare);
  const double margin = std::sqrt(spare * share * (1 - share) + spare * spare / 4) / (1 + spare);
  finding.low = std::clamp(centre - margin, 0.0, share);
  finding.high = std::clamp(centre + margin, share, 1.0);
}

struct Tally {
  double weight = 0;
  double agreed = 0;
  // Of Σ weight · (±1) for a measure in random order. Pairs that share a cell are correlated by
  // 1/3.
  double variance = 0;

  void add(const Rows& cells, const CellMeans& measure, const CellMeans& gap, double tau,
           double error) {
    std::vector<double> pulls(cells.size());
    for (size_t first = 0; first < cells.size(); ++first) {
      for (size_t second = 0; second < first; ++second) {
        const double rise = gap.means[cells[first]] - gap.means[cells[second]];
        const double own = weight_of(rise, error);
        const std::array values{measure.means[cells[first]], measure.means[cells[second]]};
        const bool agrees = (values[0] > values[1]) == ((rise > 0) == (tau >= 0));
        weight += own;
        agreed += own * (is_constant(values) ? 0.5 : static_cast<double>(agrees));
        variance += own * own / 3;
        pulls[first] += std::copysign(own, rise);
        pulls[second] -= std::copysign(own, rise);
      }
    }
    for (const double pull : pulls) variance += pull * pull / 3;
  }
};

}  // namespace

Findings agreements(const Sample& sample, double tau, double gap_error) {
  const CellMeans measure(sample, sample.measure);
  const CellMeans gap(sample, sample.gap);
  Findings findings;
  for (const Factor* factor : sample.varying()) {
    const std::vector<Rows> lines = cells_along(sample, *factor);
    Tally tally;
    if (!lines.empty() && moves_the_gap(sample, lines, gap, gap_error)) {
      for (const Rows& cells : lines) tally.add(cells, measure, gap, tau, gap_error);
    }
    Finding& finding = findings.emplace_back(
        Finding{.statistic = "agreement", .n = sample.size(), .group = varying_group(*factor)});
    if (tally.weight == 0) {
      finding.remark = lines.empty() ? Remark::kNoNeighbouringCells : Remark::kGapsWithinNoise;
      continue;
    }
    const double share = std::min(1.0, tally.agreed / tally.weight);
    finding.value = share;
    // As many independent pairs as would give that variance, and fewer for unequal noise.
    constexpr double kShareThatCounts = 0.85;
    set_wilson_interval(finding, share,
                        kShareThatCounts * tally.weight * tally.weight / tally.variance);
  }
  return findings;
}

bool has_neighbouring_cells(const Sample& sample) {
  return std::ranges::any_of(sample.varying(), [&](const Factor* factor) {
    return !cells_along(sample, *factor).empty();
  });
}

}  // namespace phdim
