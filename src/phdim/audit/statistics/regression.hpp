// Matrices of predictors, one run a row. Each column has mean 0 and variance 1.
#pragma once

#include <Eigen/Core>
#include <optional>

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// The values of the paper's controls as they are, and an indicator for each level of a text.
Eigen::MatrixXd straight_lines(const Sample& sample);

// Cubics in the rank of each hyperparameter, and products of pairs, as far as the number of
// configurations allows.
Eigen::MatrixXd flexible_terms(const Sample& sample);

// A measure's rank. With 30 configurations or more, a cubic in that, and its value with the extreme
// hundredths drawn in.
Eigen::MatrixXd measure_terms(const Sample& sample);

// What least squares leaves of `values`. None if that is only rounding.
std::optional<Eigen::ArrayXd> residuals(const Eigen::MatrixXd& predictors,
                                        const Eigen::ArrayXd& values);

}  // namespace phdim
