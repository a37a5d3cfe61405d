#include "phdim/measure/magnitude.hpp"

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/machine.hpp"

namespace phdim {
namespace {

using Eigen::Index;

// Pivots of a matrix with entries up to 1 that are smaller than this are mostly rounding.
constexpr double kSmallestPivot = 1e-12;

void fill_similarities(Eigen::MatrixXd& similarities, Cloud& cloud,
                       std::span<const uint32_t> points, double scale) {
  const DistanceMatrix& distances = cloud.matrix();
  parallel_for(points.size(), cloud.execution(), "magnitude", [&](size_t column) {
    for (size_t row = 0; row <= column; ++row) {
      const double exponent = scale * cloud.unit() * distances.entry(points[row], points[column]);
      // Far below rounding; kept, their products would be subnormal and slow.
      similarities(static_cast<Index>(row), static_cast<Index>(column)) =
          exponent > 100 ? 0 : std::exp(-exponent);
    }
  });
}

// Factors the upper triangle as UᵀU in place, by fixed blocks so that threads change no bit.
bool factor_cholesky(Eigen::MatrixXd& matrix, const Execution& execution) {
  constexpr Index kBlock = 128;
  const Index size = matrix.rows();
  for (Index first = 0; first < size; first += kBlock) {
    const Index width = std::min(kBlock, size - first);
    Eigen::Ref<Eigen::MatrixXd> corner = matrix.block(first, first, width, width);
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> factor(corner);
    if (factor.info() != Eigen::Success ||
        corner.diagonal().cwiseAbs2().minCoeff() < kSmallestPivot)
      return false;
    const Index rest = first + width;
    const auto for_each_block = [&](const auto& update) {
      parallel_for(divide_up(size - rest, kBlock), execution.silent(), "", [&](size_t block) {
        const Index column = rest + static_cast<Index>(block) * kBlock;
        update(column, std::min(kBlock, size - column));
      });
    };
    for_each_block([&](Index column, Index columns) {
      factor.matrixL().solveInPlace(matrix.block(first, column, width, columns));
    });
    for_each_block([&](Index column, Index columns) {
      const Index rows = column + columns - rest;
      matrix.block(rest, column, rows, columns).noalias() -=
          matrix.block(first, rest, width, rows).transpose() *
          matrix.block(first, column, width, columns);
    });
    execution.report("magnitude",
                     1 - std::pow(1 - static_cast<double>(rest) / static_cast<double>(size), 3));
  }
  return true;
}

std::optional<Eigen::VectorXd> solve_weights(Cloud& cloud, double scale) {
  const std::vector<uint32_t> points = cloud.distinct_points();
  const auto size = static_cast<Index>(points.size());
  require_memory(8 * std::pow(size, 2), fmt::format("the magnitude of {} points", size));
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(size, size);
  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(size);
  fill_similarities(matrix, cloud, points, scale);
  if (factor_cholesky(matrix, cloud.execution())) {
    const auto upper = std::as_const(matrix).triangularView<Eigen::Upper>();
    return upper.solve(upper.transpose().solve(ones));
  }
  // Euclidean and Manhattan distances give a positive definite matrix. Precomputed ones need not.
  fill_similarities(matrix, cloud, points, scale);
  matrix.triangularView<Eigen::StrictlyLower>() = matrix.transpose();
  const Eigen::PartialPivLU<Eigen::Ref<Eigen::MatrixXd>> factor(matrix);
  if (!(matrix.diagonal().cwiseAbs().minCoeff() >= kSmallestPivot)) return std::nullopt;
  return factor.solve(ones);
}

}  // namespace

Readings read_magnitudes(Cloud& cloud, const MeasureOptions& options) {
  const double scale = options.scale.value_or(1);
  Readings readings{{"magnitude"}, {"positive_magnitude"}};
  if (const auto weights = solve_weights(cloud, scale)) {
    readings[0].value = weights->sum();
    readings[1].value = weights->cwiseMax(0).sum();
  } else {
    readings[0].reason = readings[1].reason = fmt::format(
        "exp(-tD) is singular to rounding at the scale t = {:g}; try a larger scale", scale);
  }
  for (Reading& reading : readings) reading.scale = scale;
  return readings;
}

}  // namespace phdim
