#include "phdim/audit/correlation.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/kendall.hpp"

namespace phdim {

std::optional<double> spearman(const Ranking& first, const Ranking& second,
                               std::span<const float> weights) {
  const Eigen::ArrayXd x = first.centred_ranks(weights);
  const Eigen::ArrayXd y = second.centred_ranks(weights);
  Eigen::ArrayXd w = Eigen::ArrayXd::Ones(x.size());
  std::ranges::copy(weights, w.data());
  const double scale = std::sqrt((w * x * x).sum() * (w * y * y).sum());
  if (scale == 0) return std::nullopt;
  return std::clamp((w * x * y).sum() / scale, -1.0, 1.0);
}

Finding spearman_test(std::string statistic, const Ranking& first, const Ranking& second,
                      const Permutations& permutations) {
  Finding finding{std::move(statistic), spearman(first, second), first.order.size()};
  const Eigen::VectorXd x = first.centred_ranks().matrix().normalized();
  Eigen::VectorXd y = second.centred_ranks().matrix().normalized();
  test_by_permutation(finding, Tail::kBoth, permutations, [&x, y](Random& stream) mutable {
    stream.shuffle(std::span(y.data(), y.size()));
    return x.dot(y);
  });
  return finding;
}

Finding kendall_test(std::string statistic, const Ranking& first, const Ranking& second,
                     const Permutations& permutations) {
  Finding finding{std::move(statistic), kendall(first, second), first.order.size()};
  const double scale = std::sqrt(untied_pairs(first) * untied_pairs(second));
  test_by_permutation(finding, Tail::kBoth, permutations,
                      [scale, counter = PairCounter(first, second.distinct),
                       levels = second.levels](Random& stream) mutable {
                        stream.shuffle(std::span(levels));
                        return counter.concordance(levels) / scale;
                      });
  return finding;
}

Findings correlations(const Sample& sample, const Permutations& permutations) {
  if (const std::string obstacle = sample.obstacle(); !obstacle.empty())
    return sample.undefined({"spearman", "kendall"}, obstacle);
  const Ranking measure(sample.measure);
  const Ranking gap(sample.gap);
  return {spearman_test("spearman", measure, gap, permutations),
          kendall_test("kendall", measure, gap, permutations)};
}

Findings correlations_over_seeds(const Sample& sample) {
  Findings findings;
  if (!sample.replicated() || !sample.obstacle().empty()) return findings;
  const Partition seeds = Partition::by(sample.runs.replicates, sample.rows);
  for (const auto& [name, correlate] :
       {std::pair{"spearman", &spearman}, std::pair{"kendall", &kendall}}) {
    std::vector<double> values;
    for (const Rows& seed : seeds.parts) {
      if (const auto value =
              correlate(Ranking(pick(sample.measure, seed)), Ranking(pick(sample.gap, seed)), {}))
        values.push_back(*value);
    }
    if (values.size() < 2) continue;
    const auto [mean, deviation] = mean_and_deviation(values);
    const std::string note = "over " + std::to_string(values.size()) + " seeds";
    findings.push_back({name + std::string("_seed_mean"), mean, sample.size(), note});
    findings.push_back({name + std::string("_seed_sd"), deviation, sample.size(), note});
  }
  return findings;
}

std::pair<double, double> mean_and_deviation(std::span<const double> values) {
  const Eigen::ArrayXd array = array_of(values);
  return {array.mean(),
          std::sqrt((array - array.mean()).square().sum() / static_cast<double>(array.size() - 1))};
}

}  // namespace phdim
