#include "phdim/audit/statistics/correlation.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "phdim/audit/statistics/kendall.hpp"

namespace phdim {
namespace {

// The same ties, in ascending order. Ties of under one pair in a thousand move a null distribution
// by far less than the permutations' own error, so they are broken, and more measures share one.
Ranking tie_pattern(const Ranking& ranking) {
  const auto size = static_cast<double>(ranking.order.size());
  const bool hardly_tied = untied_pairs(ranking) >= 0.999 * size * (size - 1) / 2;
  const Rows levels =
      hardly_tied ? first_rows(ranking.order.size()) : pick(ranking.levels, ranking.order);
  return Ranking(std::vector<double>(levels.begin(), levels.end()));
}

Random key_of(std::string_view statistic, const Ranking& first, const Ranking& second) {
  return split_by(split_by(Random(0).split(statistic), first.levels), second.levels);
}

}  // namespace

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
  if (!finding.value) return finding;
  const Ranking fixed = tie_pattern(first);
  const Ranking shuffled = tie_pattern(second);
  const Eigen::VectorXd x = fixed.centred_ranks().matrix().normalized();
  Eigen::VectorXd y = shuffled.centred_ranks().matrix().normalized();
  const Shuffler shuffler = [&x, y](Random& stream) mutable {
    stream.shuffle(std::span(y.data(), y.size()));
    return x.dot(y);
  };
  compare_with_null(finding, Tail::kBoth,
                    permutations.shared_null(key_of("spearman", fixed, shuffled), shuffler));
  return finding;
}

Finding kendall_test(std::string statistic, const Ranking& first, const Ranking& second,
                     const Permutations& permutations) {
  Finding finding{std::move(statistic), kendall(first, second), first.order.size()};
  if (!finding.value) return finding;
  const Ranking fixed = tie_pattern(first);
  const Ranking shuffled = tie_pattern(second);
  const double scale = std::sqrt(untied_pairs(fixed) * untied_pairs(shuffled));
  const Shuffler shuffler = [scale, counter = PairCounter(fixed, shuffled.distinct),
                             levels = shuffled.levels](Random& stream) mutable {
    stream.shuffle(std::span(levels));
    return counter.concordance(levels) / scale;
  };
  compare_with_null(finding, Tail::kBoth,
                    permutations.shared_null(key_of("kendall", fixed, shuffled), shuffler));
  return finding;
}

Findings correlations(const Sample& sample, const Permutations& permutations) {
  if (const auto obstacle = sample.obstacle())
    return sample.undefined({"spearman", "kendall"}, *obstacle);
  const Ranking measure(sample.measure);
  const Ranking gap(sample.gap);
  return {spearman_test("spearman", measure, gap, permutations),
          kendall_test("kendall", measure, gap, permutations)};
}

Findings correlations_over_seeds(const Sample& sample) {
  Findings findings;
  if (!sample.replicated() || sample.obstacle()) return findings;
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
    findings.push_back(
        {name + std::string("_seed_mean"), mean, sample.size(), Remark::kOverSeeds, values.size()});
    findings.push_back({name + std::string("_seed_sd"), deviation, sample.size(),
                        Remark::kOverSeeds, values.size()});
  }
  return findings;
}

std::pair<double, double> mean_and_deviation(std::span<const double> values) {
  const Eigen::ArrayXd array = array_of(values);
  return {array.mean(),
          std::sqrt((array - array.mean()).square().sum() / static_cast<double>(array.size() - 1))};
}

void set_fisher_interval(Finding& finding, double error) {
  if (!finding.value) return;
  const double z = std::atanh(std::clamp(*finding.value, -0.999, 0.999));
  finding.low = std::min(*finding.value, std::tanh(z - kNormalQuantile * error));
  finding.high = std::max(*finding.value, std::tanh(z + kNormalQuantile * error));
}

void reach_towards_zero(Finding& finding, double distance) {
  if (finding.low && *finding.low > 0) finding.low = std::max(0.0, *finding.low - distance);
  if (finding.high && *finding.high < 0) finding.high = std::min(0.0, *finding.high + distance);
}

void set_interval(Finding& finding, double margin) {
  if (!finding.value) return;
  finding.low = std::max(-1.0, *finding.value - margin);
  finding.high = std::min(1.0, *finding.value + margin);
}

double student_quantile(size_t units) {
  return quantile(boost::math::students_t(static_cast<double>(units - 1)), 1 - kSignificance / 2);
}

}  // namespace phdim
