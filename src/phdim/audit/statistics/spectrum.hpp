#pragma once

#include <Eigen/Core>

namespace phdim {

struct Spectrum {
  Eigen::ArrayXd values;    // ascending, and never negative
  Eigen::MatrixXd vectors;  // one a column

  // Of a covariance matrix, over the n − 1 directions whose entries sum to zero.
  static Spectrum of_contrasts(Eigen::MatrixXd covariance);
};

}  // namespace phdim
