// A Gaussian process of the gap over the hyperparameters. With d_j the distance of two runs in
// hyperparameter j, and r² = Σ w_j d_j², its covariance is
//   K = s · Matérn₅⸝₂(r) + b · exp(−r) + Σ a_j exp(−d_j),
// which is a smooth part, a rough one, and one for each hyperparameter alone, plus noise σ².
#pragma once

#include <Eigen/Core>

#include "phdim/audit/design/factor.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// One thing that is held fixed, as each run's dense rank from 0 to 1.
struct Axis {
  Eigen::ArrayXd places;
  bool is_ordered = true;  // if not, any two levels are 1 apart

  // Both need two different values.
  static Axis of(const Factor& factor);
  static Axis of(const std::vector<double>& values);
};
using Axes = std::vector<Axis>;

Axes pick(Axes axes, const Rows& runs);

// Values with their tails drawn in, to a mean of 0 and a variance of 1, and their former deviation.
struct Standardised {
  Eigen::VectorXd values;
  double unit = 0;

  explicit Standardised(const std::vector<double>& raw);
};

class SmoothFit {
 public:
  // Chooses w, a, s, b and σ² by their marginal likelihood, on at most 300 of the runs.
  SmoothFit(const Axes& axes, const Eigen::VectorXd& gap, Random stream);

  [[nodiscard]] double noise_variance() const;
  // Of the runs of `axes`: K / σ², and r². For r² they may be only the first axes.
  [[nodiscard]] Eigen::MatrixXd signal_to_noise(const Axes& axes) const;
  [[nodiscard]] Eigen::MatrixXd squared_distances(const Axes& axes) const;

 private:
  Eigen::VectorXd logs_;  // of each w, each a, s, b and σ²
};

}  // namespace phdim
