#include "phdim/audit/statistics/configuration_kendall.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/cell_means.hpp"
#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/kendall.hpp"

namespace phdim {
namespace {

// The observed means hold noise already. Drawn towards their centre by its share, they and fresh
// noise spread as the observed ones do. Else a measure of pure noise would get half its variance.
Eigen::ArrayXd likely_true_means(const CellMeans& variable) {
  const auto [centre, deviation] = mean_and_deviation(variable.means);
  const double signal = 1 - variable.mean_squared_error / (deviation * deviation);
  if (!(signal < 1)) return array_of(variable.means);
  return centre + std::sqrt(std::max(0.0, signal)) * (array_of(variable.means) - centre);
}

std::vector<double> resample_seeds(const Sample& sample, const CellMeans& measure,
                                   const CellMeans& gap, Random stream) {
  constexpr size_t kResamples = 200;  // which give a deviation to 5%
  const Eigen::ArrayXd true_measure = likely_true_means(measure);
  const Eigen::ArrayXd true_gap = likely_true_means(gap);
  Rows replicated = first_rows(sample.size());
  std::erase_if(replicated,
                [&](uint32_t run) { return sample.cells.parts[sample.cells.of[run]].size() < 2; });
  std::vector<double> draws;
  while (draws.size() < kResamples) {
    Eigen::ArrayXd x = true_measure;
    Eigen::ArrayXd y = true_gap;
    for (Eigen::Index cell = 0; cell < x.size(); ++cell) {
      const Rows& own = sample.cells.parts[cell];
      const Rows& pool = own.size() > 1 ? own : replicated;
      const double share = 1 / static_cast<double>(own.size());
      for (size_t draw = 0; draw < own.size(); ++draw) {
        const uint32_t run = pool[stream.below(pool.size())];
        x[cell] += share * measure.residuals[run];
        y[cell] += share * gap.residuals[run];
      }
    }
    draws.push_back(kendall(Ranking(span_of(x)), Ranking(span_of(y))).value_or(0));
  }
  return draws;
}

}  // namespace

ConfigurationKendall::ConfigurationKendall(const Sample& sample, Random stream)
    : cells_(sample.cells.parts.size()), replicated_(sample.replicated()) {
  finding_.n = sample.size();
  const auto obstacle = sample.obstacle();
  if (obstacle || cells_ < 3) {
    finding_.remark = obstacle.value_or(Remark::kTooFewCells);
    return;
  }
  const CellMeans measure(sample, sample.measure);
  const CellMeans gap(sample, sample.gap);
  finding_.value = kendall(Ranking(measure.means), Ranking(gap.means));
  if (!finding_.value) {
    finding_.remark = is_constant(gap.means) ? Remark::kConstantGap : Remark::kConstantMeasure;
    return;
  }
  draws_ = replicated_ ? resample_seeds(sample, measure, gap, stream)
                       : kendall_without_each(Ranking(measure.means), Ranking(gap.means));
  set_interval(finding_, margin(draws_));
}

// A few configurations in perfect order show no spread, so each method has a floor.
double ConfigurationKendall::margin(const std::vector<double>& draws) const {
  const auto cells = static_cast<double>(cells_);
  const double pairs = cells * (cells - 1) / 2;
  const double deviation = mean_and_deviation(draws).second;
  // Configurations whose true means tie are apart in the data, and swap too seldom in a resample.
  // In simulation, that leaves the deviation up to this much too small.
  constexpr double kForTies = 1.2;
  if (replicated_)
    return std::max(kNormalQuantile * kForTies * deviation, 2 / pairs);  // one pair swapped
  const double error = deviation * (cells - 1) / std::sqrt(cells);
  return student_quantile(cells_) * std::max(error, 1 / std::sqrt(pairs));  // pairs that are coins
}

Finding ConfigurationKendall::less(const ConfigurationKendall& other) const {
  Finding difference{"kendall_difference", std::nullopt, finding_.n};
  if (!finding_.value || !other.finding_.value) {
    difference.remark = finding_.value ? other.finding_.remark : finding_.remark;
    return difference;
  }
  difference.value = std::abs(*finding_.value) - std::abs(*other.finding_.value);
  // Each keeps the sign of its own τ, since folding the draws at zero would hide their spread.
  const Eigen::ArrayXd draws = std::copysign(1.0, *finding_.value) * array_of(draws_) -
                               std::copysign(1.0, *other.finding_.value) * array_of(other.draws_);
  set_interval(difference, margin({draws.begin(), draws.end()}));
  return difference;
}

}  // namespace phdim
