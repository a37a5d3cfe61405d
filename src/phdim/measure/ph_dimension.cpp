#include "phdim/measure/ph_dimension.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <cmath>

#include "phdim/core/random.hpp"
#include "phdim/measure/edge_gap.hpp"
#include "phdim/measure/even_spacing.hpp"
#include "phdim/measure/lifetime_sum.hpp"
#include "phdim/measure/point_checks.hpp"
#include "phdim/measure/rounding.hpp"

namespace phdim {
namespace {

constexpr size_t kSizes = 20;         // n/5, 6n/25, ..., 24n/25
constexpr size_t kFewestPoints = 25;  // with fewer, sizes repeat
constexpr double kFloorSlope = 0.05;

// `log_sums` has a row for each draw and a column for each size.
LogLogFit fit_line(std::vector<size_t> sizes, const Eigen::ArrayXXd& log_sums) {
  const Eigen::ArrayXd x =
      Eigen::Map<Eigen::Array<size_t, kSizes, 1>>(sizes.data()).cast<double>().log();
  const Eigen::ArrayXd y = log_sums.colwise().mean();
  const Eigen::ArrayXd weights =
      (x - x.mean()) / (x - x.mean()).square().sum();  // slope = Σ weights · y
  LogLogFit fit{std::move(sizes), {y.begin(), y.end()}, (weights * (y - y.mean())).sum()};
  fit.intercept = y.mean() - fit.slope * x.mean();
  const Eigen::ArrayXd residuals = y - fit.intercept - fit.slope * x;
  const double spread = (y - y.mean()).square().sum();
  fit.r2 = spread > 0 ? 1 - residuals.square().sum() / spread : 1;

  // Small subsets scatter more than large ones, so each size has its own variance: that of its
  // draws, or with one draw its squared residual, enlarged for the point's pull on the line.
  const auto draws = static_cast<double>(log_sums.rows());
  Eigen::ArrayXd variances = residuals.square() / (1 - 1.0 / kSizes - weights * (x - x.mean()));
  if (draws > 1)
    variances =
        (log_sums.rowwise() - y.transpose()).square().colwise().sum() / (draws * (draws - 1));
  fit.slope_error = std::sqrt((weights.square() * variances).sum());
  return fit;
}

LogLogFit fit_growth(Cloud& cloud, std::span<const uint32_t> points,
                     const MeasureOptions& options) {
  std::vector<size_t> sizes;
  for (size_t step = 0; step < kSizes; ++step) sizes.push_back(points.size() * (5 + step) / 25);
  const Random stream = Random(options.seed).split("subsets");
  const auto draws = static_cast<size_t>(options.draws);
  const double unit = cloud.tree().back().length;  // keeps length^α in range
  Eigen::ArrayXXd log_sums(draws, kSizes);
  cloud.for_each_tree(
      kSizes * draws,
      [&](size_t index) {
        std::vector<uint32_t> subset = stream.split(index / draws)
                                           .split(index % draws)
                                           .subset(points.size(), sizes[index / draws]);
        for (uint32_t& member : subset) member = points[member];
        return subset;
      },
      [&](size_t index, const Tree& tree) {
        log_sums.data()[index] =
            std::log(lifetime_sum(tree, options.alpha, unit)) + options.alpha * std::log(unit);
      });
  return fit_line(std::move(sizes), log_sums);
}

// A Gaussian in few coordinates comes out 10% above their number, and that is no fault.
std::optional<Doubt> find_excess(const Cloud& cloud, double lowest_dimension) {
  constexpr double kFarAbove = 1.2;
  const auto coordinates = cloud.coordinates();
  if (!coordinates || lowest_dimension <= kFarAbove * static_cast<double>(*coordinates))
    return std::nullopt;
  return Doubt{ReadingStatus::kAboveCoordinates,
               fmt::format("no set in {} has so high a dimension; the points may be too few, "
                           "evenly spaced or heavy-tailed",
                           count_of(*coordinates, "coordinate"))};
}

// Whether a value that the fit gave without complaint can be trusted.
void judge_value(Reading& reading, double value, double error, Cloud& cloud,
                 std::span<const uint32_t> points, const MeasureOptions& options) {
  if (const auto excess = find_excess(cloud, value - 2 * error)) reading.flag(*excess);
  if (options.recorded) return;
  if (const auto even = find_even_spacing(cloud, points, value + 2 * error)) reading.flag(*even);

  // In simulation, Gaussians and cubes that give 10 or more have a dimension at least 5% higher.
  // With fewer points than these, the smallest subsets bias the estimate upwards instead.
  constexpr double kLowestBiased = 10;
  constexpr size_t kFewestBiased = 150;
  reading.likely_too_low = reading.status == ReadingStatus::kOk && value >= kLowestBiased &&
                           points.size() >= kFewestBiased;
}

std::optional<Doubt> find_coarseness(Cloud& cloud, size_t distinct) {
  if (cloud.metric() == Metric::kPrecomputed) return std::nullopt;
  const double median = std::span(cloud.tree()).last(distinct - 1)[distinct / 2].length;
  return find_coarse_points(cloud.points(), cloud.metric() == Metric::kManhattan,
                            median / cloud.stretch());
}

}  // namespace

Reading ph_dimension(Cloud& cloud, const MeasureOptions& options) {
  options.validate();
  const std::vector<uint32_t> points = cloud.distinct_points();
  Reading reading{.name = "ph_dimension",
                  .status = ReadingStatus::kOk,
                  .repeated_points = cloud.size() - points.size()};
  if (points.size() < kFewestPoints) {
    reading.flag({ReadingStatus::kTooFewPoints,
                  fmt::format("found {}, and the fit needs {}",
                              count_of(points.size(), "distinct point"), kFewestPoints)});
    return reading;
  }
  const LogLogFit& fit = reading.fit.emplace(fit_growth(cloud, points, options));
  if (fit.slope + 2 * fit.slope_error < 1) {
    const double value = options.alpha / (1 - fit.slope);
    const double error = value * fit.slope_error / (1 - fit.slope);
    reading.value = value;
    reading.std_error = error;
    if (fit.slope > kFloorSlope) {
      judge_value(reading, value, error, cloud, points, options);
    } else {
      reading.flag({ReadingStatus::kAtFloor,
                    fmt::format("the estimator cannot see below alpha = {:g}; try a smaller alpha",
                                options.alpha)});
    }
  } else {
    reading.flag({ReadingStatus::kSlopeTooHigh,
                  fmt::format("the slope {:.3f} ± {:.3f} is not clearly below 1; the dimension is "
                              "too high for {} points",
                              fit.slope, fit.slope_error, points.size())});
  }
  // These two name the cause, where there is one. Rounding cannot put a dimension at the floor.
  if (const auto gap = find_edge_gap(cloud.tree(), options.alpha)) reading.flag(*gap);
  if (!options.recorded && fit.slope > kFloorSlope) {
    if (const auto coarse = find_coarseness(cloud, points.size())) reading.withhold(*coarse);
  }
  return reading;
}

Reading ph_dimension(const MatrixView& points, std::optional<Metric> metric,
                     const MeasureOptions& options, const Execution& execution) {
  options.validate();
  Cloud cloud(points, checked_metric(points, metric), execution);
  return ph_dimension(cloud, options);
}

Readings read_ph_dimension(Cloud& cloud, const MeasureOptions& options) {
  return {ph_dimension(cloud, options)};
}

}  // namespace phdim
