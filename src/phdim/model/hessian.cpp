#include "phdim/model/hessian.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "phdim/model/noise.hpp"

namespace phdim {

// Lanczos's method. Lost orthogonality only repeats eigenvalues that have been found, so three
// vectors are enough.
Estimate hessian_top_eigenvalue(Examination& examination) {
  constexpr Eigen::Index kMostSteps = 100;
  constexpr double kResidual = 0.01;
  // With fewer steps, a large eigenvalue that the start hardly touches may still be hidden.
  constexpr Eigen::Index kFewestSteps = 8;
  constexpr double kExhausted = 1e-5;  // what rounding leaves of a product with no new direction
  const Eigen::Index size = examination.trainable().size();
  const Batch subset = examination.subset();
  Eigen::ArrayXf current =
      standard_normals(size, examination.stream("lanczos"), examination.execution);
  current /= static_cast<float>(std::sqrt(dot(current, current)));
  Eigen::ArrayXf previous = Eigen::ArrayXf::Zero(size);
  Eigen::VectorXd diagonal(kMostSteps);
  Eigen::VectorXd beside(kMostSteps);
  Estimate top;
  for (Eigen::Index step = 0; step < kMostSteps; ++step) {
    examination.execution.report("top eigenvalue", static_cast<double>(step) / kMostSteps);
    Eigen::ArrayXf next = as_array(examination.model().hessian_product(subset, as_view(current)));
    const double length = std::sqrt(dot(next, next));
    if (!std::isfinite(length)) throw NotApplicable("the Hessian holds NaN or infinity");
    if (step > 0) next -= static_cast<float>(beside[step - 1]) * previous;
    diagonal[step] = dot(next, current);
    next -= static_cast<float>(diagonal[step]) * current;
    beside[step] = std::sqrt(dot(next, next));

    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> ritz;
    ritz.computeFromTridiagonal(diagonal.head(step + 1), beside.head(step));
    const double residual = beside[step] * std::abs(ritz.eigenvectors()(step, step));
    top = {ritz.eigenvalues()[step], residual};
    const bool converged = step + 1 >= kFewestSteps && residual <= kResidual * std::abs(top.value);
    if (converged || beside[step] <= kExhausted * length) break;
    previous.swap(current);
    current = next / static_cast<float>(beside[step]);
  }
  return top;
}

// Hutchinson's method: v · Hv has the trace as its mean, for random signs v. The trace is a mean
// over batches too, so each small batch gets probes of its own, and one pass yields many.
Estimate hessian_trace(Examination& examination) {
  constexpr double kError = 0.025;
  constexpr size_t kFewestProbes = 64;
  constexpr size_t kMostProbes = 1024;
  const Eigen::Index size = examination.trainable().size();
  const std::vector<Batch> batches = examination.batches(32);
  const auto samples = static_cast<double>(examination.subset().samples);
  Eigen::ArrayXXd terms(batches.size(), 0);  // a column for each pass
  for (Eigen::Index pass = 0;; ++pass) {
    terms.conservativeResize(Eigen::NoChange, pass + 1);
    parallel_for(batches.size(), examination.in_turn, "Hessian's trace", [&](size_t index) {
      const Eigen::ArrayXf probe =
          random_signs(size, examination.stream("trace").split(pass).split(index));
      const Model::Vector product =
          examination.model().hessian_product(batches[index], as_view(probe));
      const double share = static_cast<double>(batches[index].samples) / samples;
      terms(index, pass) = share * dot(probe, as_array(product));
    });
    const auto probes = static_cast<size_t>(terms.size());
    if (pass == 0 || probes < kFewestProbes) continue;
    const Eigen::ArrayXd means = terms.rowwise().mean();
    const double squares = (terms.colwise() - means).square().sum();
    const double error = std::sqrt(squares / static_cast<double>(pass * (pass + 1)));
    if (error <= kError * std::abs(means.sum()) || probes >= kMostProbes)
      return {means.sum(), error};
  }
}

}  // namespace phdim
