#pragma once

#include <Eigen/Core>
#include <functional>

namespace phdim {

// Returns the cost at a point, and writes its gradient there.
using Cost = std::function<double(const Eigen::VectorXd& point, Eigen::VectorXd& gradient)>;

// A local minimum of a smooth cost of a few logarithms, by BFGS, to a relative 1e-4 of the cost.
Eigen::VectorXd minimise(const Cost& cost, Eigen::VectorXd point);

}  // namespace phdim
