#include "phdim/audit/statistics/smooth_link.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/kendall.hpp"
#include "phdim/audit/statistics/smooth_fit.hpp"
#include "phdim/audit/statistics/spectrum.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr size_t kFewestRuns = 12;
constexpr size_t kMostRuns =
    1024;  // the work grows with their cube, and the interval is then ±0.07

double upper_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

double pearson(const ArrayXd& first, const ArrayXd& second) {
  const auto direction = [](const ArrayXd& values) {
    return VectorXd((values - values.mean()).matrix().normalized());
  };
  return std::clamp(direction(first).dot(direction(second)), -1.0, 1.0);
}

void add_axes(Axes& axes, const std::vector<const Factor*>& factors, const Rows& rows) {
  for (const Factor* factor : factors) {
    if (factor->varies_in(rows)) axes.push_back(Axis::of(factor->among(rows)));
  }
}

Axes axes_of(const HeldFixed& fixed) {
  const Sample& sample = fixed.sample;
  Axes axes;
  add_axes(axes, sample.varying(), sample.rows);
  add_axes(axes, fixed.conditions, sample.rows);
  for (Factor seed : sample.runs.seeds) {
    seed.values.clear();  // seeds have no order
    add_axes(axes, {&seed}, sample.rows);
  }
  for (const Series* baseline : fixed.baselines) {
    const std::vector<double> values = pick(baseline->values, sample.rows);
    if (!is_constant(values)) axes.push_back(Axis::of(values));
  }
  return axes;
}

// The runs whose gap is not far from the fit. One that stalled is far in every measure too.
Rows ordinary_runs(const MatrixXd& signal_to_noise, const VectorXd& gap) {
  constexpr double kFar =
      3.3 * 1.4826;  // one normal value in a thousand, in median absolute deviations
  const VectorXd left =
      (signal_to_noise + MatrixXd::Identity(gap.size(), gap.size())).llt().solve(gap);
  const ArrayXd offsets = (left.array() - quantile_of({left.begin(), left.end()}, 0.5)).abs();
  const double limit = kFar * quantile_of({offsets.begin(), offsets.end()}, 0.5);
  Rows runs = first_rows(gap.size());
  std::erase_if(runs, [&](uint32_t run) { return offsets[run] > limit; });
  return runs;
}

std::vector<Rows> nearest_neighbours(MatrixXd distances) {
  constexpr ptrdiff_t kNeighbours = 4;
  distances.diagonal().setConstant(HUGE_VAL);
  std::vector<Rows> neighbours;
  for (Index run = 0; run < distances.cols(); ++run) {
    Rows others = first_rows(distances.rows());
    std::ranges::partial_sort(others, others.begin() + kNeighbours, {}, [&](uint32_t other) {
      return std::pair(distances(other, run), other);
    });
    neighbours.emplace_back(others.begin(), others.begin() + kNeighbours);
  }
  return neighbours;
}

// A variable as a smooth part plus noise. Along the eigenvector i of K / σ², its variance is
// V_i = ν (1 + c λ_i), with ν and c chosen by likelihood.
struct Split {
  double signal = 0;  // ν c
  ArrayXd variances;
  ArrayXd residuals;
  ArrayXd scaled;  // each by its own deviation

  Split(const Spectrum& spectrum, const VectorXd& values) {
    constexpr int kRatios = 65;  // from 1e-4 to 1e4
    const ArrayXd along = spectrum.vectors.transpose() * values;
    double lowest = HUGE_VAL;
    for (const double power : ArrayXd(ArrayXd::LinSpaced(kRatios, -4, 4))) {
      const double ratio = std::pow(10, power);
      const ArrayXd shape = 1 + ratio * spectrum.values;
      const double level = (along.square() / shape).mean();
      const double cost = shape.log().mean() + std::log(level);
      if (cost >= lowest) continue;
      lowest = cost;
      signal = ratio * level;
      variances = level * shape;
    }
    residuals = spectrum.vectors * (along / variances).matrix();
    scaled =
        residuals / (spectrum.vectors.cwiseAbs2() * variances.inverse().matrix()).array().sqrt();
  }
};

// Fisher's one-sided test in `direction`, among this share of the runs: those with the least
// unrest.
double p_value_among_calmest(const Split& gap, const Split& measure, const ArrayXd& unrest,
                             double share, double direction) {
  const double limit = quantile_of({unrest.begin(), unrest.end()}, share);
  Rows calm = first_rows(unrest.size());
  std::erase_if(calm, [&](uint32_t run) { return unrest[run] > limit; });
  const double z = std::atanh(pearson(gap.scaled(calm), measure.scaled(calm)));
  return upper_tail(std::copysign(1.0, direction) * z *
                    std::sqrt(static_cast<double>(calm.size()) - 3));
}

// No smooth fit follows a cliff, and both residuals are large beside one. So the link must also
// show in the half of the runs whose neighbours fit best, and without the fifth whose own gap fits
// worst.
double p_value_away_from_cliffs(const Split& gap, const Split& measure,
                                const std::vector<Rows>& neighbours, double direction) {
  const ArrayXd squares = gap.scaled.square() + measure.scaled.square();
  ArrayXd nearby(squares.size());
  for (Index run = 0; run < nearby.size(); ++run) nearby[run] = squares(neighbours[run]).mean();
  return std::max(p_value_among_calmest(gap, measure, nearby, 0.5, direction),
                  p_value_among_calmest(gap, measure, gap.scaled.abs(), 0.8, direction));
}

Link test(const Spectrum& spectrum, const Split& gap, const Split& measure,
          const std::vector<Rows>& neighbours) {
  const ArrayXd& u = gap.residuals;
  const ArrayXd& v = measure.residuals;
  const double r = pearson(u, v);
  const ArrayXd weights = (gap.variances * measure.variances).inverse();
  const double unequal_noise =
      (u * v).square().mean() / (u.square().mean() * v.square().mean() * (1 + 2 * r * r));
  const double error = std::sqrt(std::max(1.0, unequal_noise) * weights.sum());
  const double z = (u * v).sum() / error;
  // The most that the fit's error can add to u · v, which it does if both smooth parts are one. In
  // a small table the fit underrates its own error, by about this much in simulation.
  const double for_few_runs = 1 + std::pow(60 / static_cast<double>(u.size()), 2);
  const double bias =
      for_few_runs * std::sqrt(gap.signal * measure.signal) * (weights * spectrum.values).sum();
  const double size = std::sqrt(gap.variances.inverse().sum() * measure.variances.inverse().sum());
  const double p_value =
      upper_tail(std::abs(z) - bias / error) + upper_tail(std::abs(z) + bias / error);

  Link link;
  link.rho.value = r;
  link.rho.p_value = std::clamp(
      std::max(p_value, p_value_away_from_cliffs(gap, measure, neighbours, z)), 1e-300, 1.0);
  set_fisher_interval(link.rho, error / size);
  // The fit's error inflates a link, so the interval reaches that much nearer to zero.
  reach_towards_zero(link.rho, link.rho.significant() ? bias / size : 1);
  link.tau.value = kendall(Ranking(span_of(u)), Ranking(span_of(v)));
  Finding& misfit = link.misfit.emplace(Finding{"misfit", bias / size});
  for (Finding* finding : {&link.rho, &link.tau, &misfit}) {
    finding->n = neighbours.size();
    finding->approximate = true;
  }
  return link;
}

// A copy of a baseline on another scale has the same ranks, and so nothing of its own.
bool repeats_a_baseline(const HeldFixed& fixed) {
  return std::ranges::any_of(fixed.baselines, [&](const Series* baseline) {
    const auto rho =
        spearman(Ranking(fixed.sample.measure), Ranking(pick(baseline->values, fixed.sample.rows)));
    return rho && std::abs(*rho) > 1 - 1e-9;
  });
}

}  // namespace

std::vector<Link> links_beyond_a_smooth_fit(std::span<const HeldFixed* const> measures,
                                            Random stream) {
  const Sample& first = measures.front()->sample;
  const auto none = [&](Remark reason) {
    return std::vector(measures.size(), Link::undefined(first, reason));
  };
  Rows runs = stream.split("runs").subset(first.size(), std::min(first.size(), kMostRuns));
  const Axes axes = axes_of(*measures.front());
  if (runs.size() < kFewestRuns || axes.empty()) return none(Remark::kTooFewRuns);
  if (is_constant(pick(first.gap, runs))) return none(Remark::kConstantGap);

  VectorXd gap = Standardised(pick(first.gap, runs)).values;
  SmoothFit fit(pick(axes, runs), gap, stream);
  const size_t drawn = runs.size();
  // The farthest runs bend the fit and hide the next, so they are looked for twice.
  for (int round = 0; round < 2; ++round) {
    const Rows ordinary = pick(runs, ordinary_runs(fit.signal_to_noise(pick(axes, runs)), gap));
    if (ordinary.size() == runs.size()) break;
    runs = ordinary;
    if (runs.size() < kFewestRuns) return none(Remark::kTooFewRuns);
    if (is_constant(pick(first.gap, runs))) return none(Remark::kNothingLeftOfGap);
    gap = Standardised(pick(first.gap, runs)).values;
    fit = SmoothFit(pick(axes, runs), gap, stream);
  }
  const size_t odd = drawn - runs.size();
  const Spectrum spectrum = Spectrum::of_contrasts(fit.signal_to_noise(pick(axes, runs)));
  // Cliffs lie in the hyperparameters, whose axes come first.
  Axes settings = pick(axes, runs);
  settings.resize(std::max<size_t>(first.varying().size(), 1));
  const std::vector<Rows> neighbours = nearest_neighbours(fit.squared_distances(settings));
  const Split of_gap(spectrum, gap);

  std::vector<Link> links;
  for (const HeldFixed* fixed : measures) {
    const std::vector<double> values = pick(fixed->sample.measure, runs);
    if (is_constant(values) || repeats_a_baseline(*fixed)) {
      links.push_back(Link::undefined(
          first, is_constant(values) ? Remark::kConstantMeasure : Remark::kNothingLeftOfMeasure));
      continue;
    }
    Finding& rho = links
                       .emplace_back(test(spectrum, of_gap,
                                          Split(spectrum, Standardised(values).values), neighbours))
                       .rho;
    if (odd > 0) rho.remark = Remark::kOddRunsLeftOut;
    if (first.size() > kMostRuns) rho.remark = Remark::kOnSubset;
    rho.count = odd;
  }
  return links;
}

double noise_of_the_gap(const Sample& sample, Random stream) {
  Axes axes;
  add_axes(axes, sample.varying(), sample.rows);
  if (axes.empty() || is_constant(sample.gap)) return 0;
  const Standardised gap(sample.gap);
  return gap.unit * std::sqrt(SmoothFit(axes, gap.values, stream).noise_variance());
}

}  // namespace phdim
