#include "phdim/measure/projection.hpp"

#include <Eigen/Eigenvalues>
#include <cfloat>

namespace phdim {

Projection Projection::make(std::span<const double> squares, std::span<const uint32_t> anchors) {
  using Eigen::MatrixXd;
  constexpr double kRounding = 2.2e-5;
  const auto count = std::ssize(anchors);
  const auto all = MatrixXd::Map(squares.data(), count, std::ssize(squares) / count);
  MatrixXd among(count, count);
  for (Eigen::Index anchor = 0; anchor < count; ++anchor)
    among.col(anchor) = all.col(anchors[anchor]);

  // −½ C D² C is the Gram matrix of the centred anchors. Its eigenvalues are off by at most
  // `doubt`, so with that added no axis is stretched. Those that are mostly rounding are dropped.
  const MatrixXd centring =
      MatrixXd::Identity(count, count).array() - 1.0 / static_cast<double>(count);
  const Eigen::SelfAdjointEigenSolver<MatrixXd> gram(centring * (among + among.transpose()) *
                                                     centring / -4);
  const double doubt = kRounding / 2 * among.norm();
  const Eigen::ArrayXd values = gram.eigenvalues();
  const Eigen::VectorXd scales = (values > 4 * doubt).select((values + doubt).rsqrt(), 0);
  const MatrixXd coordinates =
      (scales.asDiagonal() * gram.eigenvectors().transpose() * centring / 2) * all;

  Projection projection{
      MatrixView::owning(
          std::vector<float>(coordinates.data(), coordinates.data() + coordinates.size()),
          anchors.size()),
      {}};
  for (Eigen::Index point = 0; point < all.cols(); ++point)
    projection.errors.push_back(kRounding / 2 * all.col(point).norm() * scales.maxCoeff() +
                                FLT_EPSILON * coordinates.col(point).norm());
  return projection;
}

}  // namespace phdim
