#include "phdim/audit/statistics/smooth_fit.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/minimise.hpp"
#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// A symmetric matrix is kept as its lower triangle, column after column, which halves the work.
Index triangle_size(Index runs) { return runs * (runs + 1) / 2; }

MatrixXd unpack(const ArrayXd& triangle, Index runs) {
  MatrixXd matrix(runs, runs);
  for (Index column = 0, start = 0; column < runs; start += runs - column, ++column)
    matrix.col(column).tail(runs - column) = triangle.segment(start, runs - column);
  return matrix.selfadjointView<Eigen::Lower>();
}

// The product of this with a triangle is the sum over both whole matrices.
ArrayXd pack_with_both_halves(const MatrixXd& matrix) {
  const Index runs = matrix.rows();
  ArrayXd triangle(triangle_size(runs));
  for (Index column = 0, start = 0; column < runs; start += runs - column, ++column) {
    triangle.segment(start, runs - column) = 2 * matrix.col(column).tail(runs - column);
    triangle[start] /= 2;
  }
  return triangle;
}

// One pair of runs a row, and one axis a column.
struct Separations {
  Index runs;
  MatrixXd squares;  // d²
  MatrixXd decays;   // exp(−d)

  explicit Separations(const Axes& axes)
      : runs(axes.front().places.size()),
        squares(triangle_size(runs), axes.size()),
        decays(triangle_size(runs), axes.size()) {
    ArrayXd distances(triangle_size(runs));
    for (Index index = 0; index < std::ssize(axes); ++index) {
      const ArrayXd& places = axes[index].places;
      for (Index column = 0, start = 0; column < runs; start += runs - column, ++column)
        distances.segment(start, runs - column) =
            (places.tail(runs - column) - places[column]).abs();
      if (!axes[index].is_ordered) distances = distances.ceil();
      squares.col(index) = distances.square();
      decays.col(index) = (-distances).exp();
    }
  }
};

struct Covariance {
  VectorXd w;
  VectorXd a;
  double s;
  double b;
  double noise;
  ArrayXd r;
  ArrayXd q;  // √5 r
  ArrayXd decay;
  ArrayXd smooth;
  ArrayXd rough;

  Covariance(const VectorXd& logs, const Separations& apart)
      : w(logs.head(apart.squares.cols()).array().exp()),
        a(logs.segment(w.size(), w.size()).array().exp()),
        s(std::exp(logs[logs.size() - 3])),
        b(std::exp(logs[logs.size() - 2])),
        noise(std::exp(logs[logs.size() - 1])),
        r((apart.squares * w).array().sqrt()),
        q(std::sqrt(5) * r),
        decay((-q).exp()),
        smooth(s * (1 + q + q.square() / 3) * decay),
        rough(b * (-r).exp()) {}

  [[nodiscard]] MatrixXd matrix(const Separations& apart) const {
    return unpack(smooth + rough + (apart.decays * a).array(), apart.runs);
  }
  // The derivative of K by r².
  [[nodiscard]] ArrayXd slope() const {
    return -s * 5 / 6 * (1 + q) * decay - rough / (2 * r.max(1e-9));
  }
};

// Minus the logarithm of the marginal likelihood. The 1 added to K stands for the unknown mean.
double misfit(const VectorXd& logs, const Separations& apart, const VectorXd& gap,
              VectorXd& gradient) {
  const Covariance parts(logs, apart);
  MatrixXd covariance = parts.matrix(apart).array() + 1;
  covariance.diagonal().array() += parts.noise;
  const Eigen::LLT<MatrixXd> factor(covariance);
  if (factor.info() != Eigen::Success) return HUGE_VAL;
  const VectorXd solved = factor.solve(gap);
  const MatrixXd root = factor.matrixL().solve(MatrixXd::Identity(apart.runs, apart.runs));
  // The derivative by a parameter is the sum of pull · dK, with pull = (K⁻¹ − solved solvedᵀ) / 2.
  MatrixXd pull = -solved * solved.transpose() / 2;
  pull.selfadjointView<Eigen::Lower>().rankUpdate(root.transpose(), 0.5);
  const ArrayXd pulls = pack_with_both_halves(pull);
  gradient << parts.w.cwiseProduct(apart.squares.transpose() * (pulls * parts.slope()).matrix()),
      parts.a.cwiseProduct(apart.decays.transpose() * pulls.matrix()), (pulls * parts.smooth).sum(),
      (pulls * parts.rough).sum(), parts.noise * pull.trace();
  return gap.dot(solved) / 2 + factor.matrixLLT().diagonal().array().log().sum();
}

Axis axis_of(const Rows& levels, bool is_ordered) {
  const ArrayXd places = array_of(std::vector<double>(levels.begin(), levels.end()));
  return {places / places.maxCoeff(), is_ordered};
}

}  // namespace

Axis Axis::of(const Factor& factor) { return axis_of(factor.codes, factor.is_ordered()); }

Axis Axis::of(const std::vector<double>& values) { return axis_of(Ranking(values).levels, true); }

Axes pick(Axes axes, const Rows& runs) {
  for (Axis& axis : axes) axis.places = ArrayXd(axis.places(runs));
  return axes;
}

Standardised::Standardised(const std::vector<double>& raw) {
  const double low = quantile_of(raw, 0.1);
  const double high = quantile_of(raw, 0.9);
  const double width = high > low ? high - low : HUGE_VAL;
  const ArrayXd clipped = array_of(raw).max(low - width).min(high + width);
  values = clipped - clipped.mean();
  unit = values.stableNorm() / std::sqrt(values.size());
  values /= unit;
}

SmoothFit::SmoothFit(const Axes& axes, const VectorXd& gap, Random stream) {
  constexpr size_t kMostRuns = 300;
  constexpr double kPriorVariance = 9;
  // A gap without noise would drive σ² to nothing, and K past what float64 can factor.
  constexpr double kLowestNoise = -12;
  const Rows chosen = stream.subset(gap.size(), std::min<size_t>(gap.size(), kMostRuns));
  const Separations apart(pick(axes, chosen));
  const VectorXd targets = gap(chosen);
  const auto count = static_cast<Index>(axes.size());
  VectorXd prior(2 * count + 3);
  prior << VectorXd::Zero(count), VectorXd::Constant(count, -3), 0, -3, -2.5;
  const Cost cost = [&](const VectorXd& logs, VectorXd& gradient) {
    VectorXd bounded = logs;
    const Index last = logs.size() - 1;
    bounded[last] = std::max(logs[last], kLowestNoise);
    const double value = misfit(bounded, apart, targets, gradient);
    if (logs[last] < kLowestNoise) gradient[last] = 0;
    gradient += (logs - prior) / kPriorVariance;
    return value + (logs - prior).squaredNorm() / (2 * kPriorVariance);
  };
  logs_ = minimise(cost, prior);
  logs_.tail(1) = logs_.tail(1).cwiseMax(kLowestNoise);
}

double SmoothFit::noise_variance() const { return std::exp(logs_[logs_.size() - 1]); }

MatrixXd SmoothFit::signal_to_noise(const Axes& axes) const {
  const Separations apart(axes);
  return Covariance(logs_, apart).matrix(apart) / noise_variance();
}

MatrixXd SmoothFit::squared_distances(const Axes& axes) const {
  const Separations apart(axes);
  return unpack(apart.squares * logs_.head(apart.squares.cols()).array().exp().matrix(),
                apart.runs);
}

}  // namespace phdim
