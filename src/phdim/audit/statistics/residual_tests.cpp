#include "phdim/audit/statistics/residual_tests.hpp"

#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/regression.hpp"

namespace phdim {

Findings linear_partial_tests(const Sample& sample, const Permutations& permutations) {
  const std::vector<std::string> names{"linear_partial_spearman", "linear_partial_kendall"};
  if (const auto obstacle = sample.obstacle()) return sample.undefined(names, *obstacle);
  const Eigen::MatrixXd predictors = straight_lines(sample);
  const auto measure = residuals(predictors, array_of(sample.measure));
  const auto gap = residuals(predictors, array_of(sample.gap));
  if (!gap) return sample.undefined(names, Remark::kNothingLeftOfGap);
  if (!measure) return sample.undefined(names, Remark::kNothingLeftOfMeasure);
  const Ranking first(span_of(*measure));
  const Ranking second(span_of(*gap));
  return {spearman_test(names[0], first, second, permutations),
          kendall_test(names[1], first, second, permutations)};
}

}  // namespace phdim
