#include "phdim/audit/statistics/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace phdim {

Ranking::Ranking(std::span<const double> values)
    : order(first_rows(values.size())), levels(values.size()) {
  std::ranges::stable_sort(order, {}, [&](uint32_t run) { return values[run]; });
  for (size_t place = 0; place < order.size(); ++place) {
    if (place == 0 || values[order[place]] != values[order[place - 1]]) ++distinct;
    levels[order[place]] = static_cast<uint32_t>(distinct - 1);
  }
}

std::vector<double> Ranking::level_counts(std::span<const float> weights) const {
  std::vector<double> counts(distinct);
  for (size_t run = 0; run < levels.size(); ++run)
    counts[levels[run]] += weights.empty() ? 1 : weights[run];
  return counts;
}

Eigen::ArrayXd Ranking::centred_ranks(std::span<const float> weights) const {
  std::vector<double> level_ranks = level_counts(weights);
  double below = -std::reduce(level_ranks.begin(), level_ranks.end()) / 2;
  for (double& entry : level_ranks) {
    const double count = entry;
    entry = below + count / 2;
    below += count;
  }
  return array_of(pick(level_ranks, levels));
}

double quantile_of(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - static_cast<double>(below));
}

}  // namespace phdim
