#include "phdim/audit/statistics/minimise.hpp"

#include <algorithm>
#include <cmath>

namespace phdim {

using Eigen::MatrixXd;
using Eigen::VectorXd;

VectorXd minimise(const Cost& cost, VectorXd point) {
  constexpr int kMostRounds = 40;
  constexpr int kMostHalvings = 12;
  constexpr double kTolerance = 1e-4;
  constexpr double kLongestStep = 2;  // a factor of 7 in any parameter
  const MatrixXd identity = MatrixXd::Identity(point.size(), point.size());
  MatrixXd inverse_hessian = identity;
  VectorXd gradient(point.size());
  VectorXd next_gradient(point.size());
  double value = cost(point, gradient);
  for (int round = 0; round < kMostRounds; ++round) {
    VectorXd step = -inverse_hessian * gradient;
    step *= std::min(1.0, kLongestStep / step.cwiseAbs().maxCoeff());
    double next = cost(point + step, next_gradient);
    for (int halving = 0; !(next <= value + kTolerance * gradient.dot(step));
         ++halving) {  // Armijo's rule
      if (halving == kMostHalvings) return point;
      step /= 2;
      next = cost(point + step, next_gradient);
    }
    point += step;
    if (value - next <= kTolerance * std::max(1.0, std::abs(value))) break;
    const VectorXd change = next_gradient - gradient;
    if (const double curvature = change.dot(step); curvature > 0) {
      const MatrixXd shear = identity - step * change.transpose() / curvature;
      inverse_hessian =
          shear * inverse_hessian * shear.transpose() + step * step.transpose() / curvature;
    }
    value = next;
    gradient = next_gradient;
  }
  return point;
}

}  // namespace phdim
