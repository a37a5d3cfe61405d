#include "phdim/audit/statistics/regression.hpp"

#include <Eigen/QR>
#include <algorithm>

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;
using Terms = std::vector<ArrayXd>;

constexpr size_t kMostIndicators = 100;

Eigen::MatrixXd standardised(const Terms& terms, size_t rows) {
  Eigen::MatrixXd matrix(rows, terms.size());
  for (Eigen::Index column = 0; column < matrix.cols(); ++column) {
    const ArrayXd& term = terms[column];
    matrix.col(column) = (term - term.mean()).matrix().stableNormalized() *
                         (is_constant(span_of(term)) ? 0 : std::sqrt(rows));
  }
  return matrix;
}

// For the commonest levels but the first.
void add_indicators(Terms& terms, Partition levels) {
  std::ranges::stable_sort(levels.parts, std::greater(), &Rows::size);
  for (size_t level = 1; level < std::min(levels.parts.size(), kMostIndicators); ++level) {
    ArrayXd& term = terms.emplace_back(ArrayXd::Zero(std::ssize(levels.of)));
    for (const uint32_t run : levels.parts[level]) term[run] = 1;
  }
}

void add_values(Terms& terms, const Factor& factor, const Sample& sample) {
  const ArrayXd values = array_of(pick(factor.values, pick(factor.codes, sample.rows)));
  terms.emplace_back(values.isNaN().select(0, values));
  if (factor.has_blank) terms.emplace_back(values.isNaN().cast<double>());
}

Ranking ranking_of(const Factor& factor, const Sample& sample) {
  const Rows codes = pick(factor.codes, sample.rows);
  return Ranking(std::vector<double>(codes.begin(), codes.end()));
}

// Legendre's polynomials, which are nearly uncorrelated over ranks.
void add_polynomial(Terms& terms, const Ranking& ranking, size_t degree) {
  const ArrayXd u = ranking.centred_ranks() * 2 / static_cast<double>(ranking.order.size());
  const Terms powers{u, 3 * u.square() - 1, 5 * u.cube() - 3 * u};
  std::copy_n(powers.begin(), std::min(degree, ranking.distinct - 1), std::back_inserter(terms));
}

}  // namespace

Eigen::MatrixXd straight_lines(const Sample& sample) {
  Terms terms;
  for (const Factor& control : sample.runs.controls) {
    if (control.is_ordered()) {
      add_values(terms, control, sample);
    } else {
      add_indicators(terms, Partition::by(control.codes, sample.rows));
    }
  }
  return standardised(terms, sample.size());
}

Eigen::MatrixXd flexible_terms(const Sample& sample) {
  const size_t room = std::min<size_t>(sample.cells.parts.size() / 2, 200);
  Terms terms;
  Terms linear;
  for (size_t degree = 3; degree > 0 && (degree == 3 || terms.size() > room); --degree) {
    terms.clear();
    linear.clear();
    for (const Factor* factor : sample.varying()) {
      const size_t first = terms.size();
      if (factor->is_ordered()) {
        add_polynomial(terms, ranking_of(*factor, sample), degree);
      } else {
        add_indicators(terms, Partition::by(factor->codes, sample.rows));
      }
      linear.emplace_back(terms[first] - terms[first].mean());
    }
  }
  if (2 * terms.size() + linear.size() * linear.size() <= 2 * room + linear.size()) {
    for (size_t first = 0; first < linear.size(); ++first) {
      for (size_t second = 0; second < first; ++second)
        terms.emplace_back(linear[first] * linear[second]);
    }
  }
  return standardised(terms, sample.size());
}

Eigen::MatrixXd measure_terms(const Sample& sample) {
  const Ranking ranking(sample.measure);
  // With few cells, any further term follows single cells, and predicts the others wildly.
  constexpr size_t kCellsForACurve = 30;
  const bool curved = sample.cells.parts.size() >= kCellsForACurve;
  Terms terms;
  add_polynomial(terms, ranking, curved ? 3 : 1);
  if (curved) {
    const size_t tail = 1 + sample.size() / 100;
    terms.emplace_back(array_of(sample.measure)
                           .max(sample.measure[ranking.order[tail]])
                           .min(sample.measure[ranking.order[sample.size() - 1 - tail]]));
  }
  return standardised(terms, sample.size());
}

std::optional<ArrayXd> residuals(const Eigen::MatrixXd& predictors, const ArrayXd& values) {
  const Eigen::VectorXd centred = values - values.mean();
  Eigen::VectorXd left = centred;
  if (predictors.cols() > 0 && !predictors.isZero()) {
    Eigen::ColPivHouseholderQR<Eigen::MatrixXd> factors(predictors);
    factors.setThreshold(1e-7);
    left.applyOnTheLeft(factors.householderQ().adjoint());
    const Eigen::Index rank = factors.rank();
    if (rank + 3 > values.size()) return std::nullopt;
    // Subtracted row by row, so that equal rows keep equal residuals and stay tied.
    const Eigen::VectorXd slopes = factors.matrixR()
                                       .topLeftCorner(rank, rank)
                                       .triangularView<Eigen::Upper>()
                                       .solve(left.head(rank));
    left = centred;
    for (Eigen::Index term = 0; term < rank; ++term)
      left -= slopes[term] * predictors.col(factors.colsPermutation().indices()[term]);
  }
  if (left.stableNorm() <=
      1e-5 * centred.stableNorm() + kFloat32Rounding * values.matrix().stableNorm())
    return std::nullopt;
  return left;
}

}  // namespace phdim
