#include "phdim/model/hessian.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "phdim/model/noise.hpp"

namespace phdim {
namespace {

void normalise(Eigen::ArrayXf& vector) {
  vector /= static_cast<float>(std::sqrt(dot(vector, vector)));
}

// A random vector hardly touches the top eigenvector. Products with the Hessians of small batches
// bring the large eigenvalues forward, and together they cost one product with the whole.
Eigen::ArrayXf starting_vector(Examination& examination) {
  constexpr size_t kProducts = 4;
  constexpr size_t kFewestSamples = 128;
  constexpr float kRandomShare = 0.01F;  // so that no direction is lost
  Eigen::ArrayXf random = standard_normals(examination.trainable().size(),
                                           examination.stream("lanczos"), examination.execution);
  normalise(random);
  Eigen::ArrayXf start = random;
  const size_t samples =
      std::max(kFewestSamples, divide_up(examination.subset().samples, kProducts));
  for (const Batch batch : examination.batches(samples)) {
    Eigen::ArrayXf product = as_array(examination.model().hessian_product(batch, as_view(start)));
    if (dot(product, product) == 0) continue;
    normalise(product);
    start = product + kRandomShare * random;
  }
  normalise(start);
  return start;
}

}  // namespace

// Lanczos's method. Lost orthogonality only repeats eigenvalues that have been found, so three
// vectors are enough.
Estimate hessian_top_eigenvalue(Examination& examination) {
  constexpr Eigen::Index kMostSteps = 100;
  constexpr double kResidual = 0.01;
  // With fewer steps, a large eigenvalue that the start hardly touches may still be hidden.
  constexpr Eigen::Index kFewestSteps = 4;
  constexpr double kExhausted = 1e-5;  // what rounding leaves of a product with no new direction
  const Eigen::Index size = examination.trainable().size();
  const Batch subset = examination.subset();
  Eigen::ArrayXf current = starting_vector(examination);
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
  const auto passes_for = [&](size_t probes) {
    return static_cast<Eigen::Index>(std::max<size_t>(2, divide_up(probes, batches.size())));
  };
  Eigen::Index passes = passes_for(kFewestProbes);
  while (true) {
    const Eigen::Index done = terms.cols();
    terms.conservativeResize(Eigen::NoChange, passes);
    // A batch takes its probes in a row, since an adapter may keep the batch's first derivative.
    parallel_for(batches.size(), examination.in_turn, "Hessian's trace", [&](size_t index) {
      const double share = static_cast<double>(batches[index].samples) / samples;
      for (Eigen::Index pass = done; pass < passes; ++pass) {
        const Eigen::ArrayXf probe = random_signs(
            size, examination.stream("trace").split(pass).split(index), examination.execution);
        const Model::Vector product =
            examination.model().hessian_product(batches[index], as_view(probe));
        terms(index, pass) = share * dot(probe, as_array(product));
      }
    });
    const Eigen::ArrayXd means = terms.rowwise().mean();
    const double squares = (terms.colwise() - means).square().sum();
    const double error = std::sqrt(squares / static_cast<double>(passes * (passes - 1)));
    const double excess = error / (kError * std::abs(means.sum()));
    if (!(excess > 1) || passes >= passes_for(kMostProbes)) return {means.sum(), error};
    // The error falls with the root of the passes, but is itself uncertain, so they at most double.
    const auto wanted = std::ceil(static_cast<double>(passes) * std::min(2.0, excess * excess));
    passes = std::min(static_cast<Eigen::Index>(wanted), passes_for(kMostProbes));
  }
}

}  // namespace phdim
