#include "phdim/audit/statistics/published.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/bootstrap.hpp"
#include "phdim/audit/statistics/cmi.hpp"
#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/cross_validation.hpp"
#include "phdim/audit/statistics/granulated_kendall.hpp"
#include "phdim/audit/statistics/pgdl_score.hpp"
#include "phdim/audit/statistics/residual_tests.hpp"
#include "phdim/audit/statistics/sign_errors.hpp"

namespace phdim {
namespace {

void append(Findings& findings, Findings more) {
  std::ranges::move(more, std::back_inserter(findings));
}

// Without replicates a permutation costs the square of the runs, and no two measures share one.
// So larger tables get fewer: all 9,999 up to 70 runs, and 199 from 500 on.
Finding cmi_test(const Sample& sample, const Permutations& permutations) {
  if (sample.replicated()) return binned_cmi(sample, permutations);
  constexpr size_t kPairsInAll = 50'000'000;
  constexpr size_t kFewest = 199;
  const size_t pairs = std::max<size_t>(sample.size() * sample.size(), 1);
  const Permutations fewer = permutations.at_most(std::max(kFewest, kPairsInAll / pairs));
  Finding finding = neighbour_cmi(sample, fewer);
  if (finding.remark == Remark::kNone && fewer.count() < permutations.count()) {
    finding.remark = Remark::kFewerPermutations;
    finding.count = fewer.count();
  }
  return finding;
}

Findings conditional_tests(const Sample& sample, bool with_linear,
                           const Permutations& permutations) {
  Findings findings;
  if (with_linear && !sample.runs.controls.empty())
    findings = linear_partial_tests(sample, permutations);
  findings.push_back(cmi_test(sample, permutations));
  return findings;
}

// The first measure goes alone, with all threads drawing the null distributions that most share.
void for_each_measure(const Runs& runs, const Execution& execution,
                      const std::function<void(size_t)>& work) {
  work(0);
  parallel_for(runs.measures.size() - 1, execution, "the paper's tests",
               [&](size_t index) { work(index + 1); });
}

// Each measure's |ρ| less the best one's, with an interval from the resamples that they share.
void compare_with_best(std::vector<Findings>& measures,
                       const std::vector<std::vector<double>>& resampled, const Runs& runs,
                       const Bootstrap& bootstrap) {
  const auto strength = [](const Findings& findings) {
    return std::abs(findings.front().value.value_or(0));
  };
  const auto best =
      static_cast<size_t>(std::ranges::max_element(measures, {}, strength) - measures.begin());
  for (size_t index = 0; index < measures.size(); ++index) {
    const Finding& rho = measures[index].front();
    Finding difference{"spearman_vs_best", std::nullopt, rho.n, rho.remark};
    if (rho.value) {
      difference.value = strength(measures[index]) - strength(measures[best]);
      difference.against = runs.measures[best].name;
      std::vector<double> differences = resampled[index];
      std::ranges::transform(differences, resampled[best], differences.begin(), std::minus());
      bootstrap.set_interval(difference, std::move(differences));
    }
    measures[index].push_back(std::move(difference));
  }
}

}  // namespace

std::vector<Findings> published_statistics(const Runs& runs, const Rows& rows,
                                           const Permutations& permutations,
                                           const Execution& execution) {
  const Bootstrap bootstrap(runs, rows, permutations.stream().split("bootstrap"));
  std::vector<Findings> measures(runs.measures.size());
  std::vector<std::vector<double>> resampled(measures.size());
  for_each_measure(runs, execution, [&](size_t index) {
    const Sample sample(runs, runs.measures[index], rows);
    Findings& findings = measures[index];
    append(findings, correlations(sample, permutations));
    append(findings, GranulatedKendall(sample).findings());
    resampled[index] = bootstrap.add_intervals(sample, findings);
    append(findings, correlations_over_seeds(sample));
    append(findings, conditional_tests(sample, !runs.within, permutations));
    findings.push_back(pgdl_score(sample));
    append(findings, sign_errors(sample));
    append(findings, cross_validated_r2(sample, permutations.stream().split("folds")));
    append(findings, transfer_r2(sample));
  });
  compare_with_best(measures, resampled, runs, bootstrap);
  return measures;
}

std::vector<Findings> published_tests(const Runs& runs, const Rows& rows,
                                      const Permutations& permutations,
                                      const Execution& execution) {
  std::vector<Findings> measures(runs.measures.size());
  for_each_measure(runs, execution, [&](size_t index) {
    measures[index] =
        conditional_tests(Sample(runs, runs.measures[index], rows), true, permutations);
  });
  return measures;
}

}  // namespace phdim
