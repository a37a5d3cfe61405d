#include "phdim/audit/statistics/spectrum.hpp"

#include <Eigen/Eigenvalues>

namespace phdim {

Spectrum Spectrum::of_contrasts(Eigen::MatrixXd covariance) {
  const Eigen::Index size = covariance.rows();
  covariance.rowwise() -= covariance.colwise().mean().eval();
  covariance.colwise() -= covariance.rowwise().mean().eval();
  // This gives the constant direction the eigenvalue −1, so that it comes first.
  covariance.array() -= 1 / static_cast<double>(size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(covariance);
  return {solver.eigenvalues().tail(size - 1).cwiseMax(0),
          solver.eigenvectors().rightCols(size - 1)};
}

}  // namespace phdim
