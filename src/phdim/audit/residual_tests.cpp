#include "phdim/audit/residual_tests.hpp"

#include "phdim/audit/correlation.hpp"
#include "phdim/audit/regression.hpp"

namespace phdim {
namespace {

Findings residual_tests(const Sample& sample, bool flexible, const Permutations& permutations) {
  const std::string prefix = flexible ? "partial_" : "linear_partial_";
  const std::vector<std::string> names{prefix + "spearman", prefix + "kendall"};
  if (const std::string obstacle = sample.obstacle(); !obstacle.empty())
    return sample.undefined(names, obstacle);
  const Eigen::MatrixXd predictors = flexible ? flexible_terms(sample) : straight_lines(sample);
  // With less left to vary, any two residuals look alike, and permuting them overstates that.
  constexpr size_t kFewestSpareRuns = 6;
  if (flexible && sample.size() < predictors.cols() + kFewestSpareRuns)
    return sample.undefined(names, "there are too few runs to fit the hyperparameters flexibly");
  const auto left_of = [&](const std::vector<double>& values) {
    return residuals(predictors, flexible ? Ranking(values).centred_ranks() : array_of(values));
  };
  const auto measure = left_of(sample.measure);
  const auto gap = left_of(sample.gap);
  if (!measure || !gap)
    return sample.undefined(
        names, std::string("the regression leaves nothing of the ") + (gap ? "measure" : "gap"));
  const Ranking first(span_of(*measure));
  const Ranking second(span_of(*gap));
  return {spearman_test(names[0], first, second, permutations),
          kendall_test(names[1], first, second, permutations)};
}

}  // namespace

Findings linear_partial_tests(const Sample& sample, const Permutations& permutations) {
  return residual_tests(sample, false, permutations);
}

Findings flexible_partial_tests(const Sample& sample, const Permutations& permutations) {
  Findings findings = residual_tests(sample, true, permutations);
  for (Finding& finding : findings) finding.approximate = true;
  return findings;
}

}  // namespace phdim
