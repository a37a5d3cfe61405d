#include "phdim/audit/statistics/pgdl_score.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

// The levels of the measure and the gap in one group of runs.
struct Group {
  std::vector<int> measure;
  std::vector<int> gap;
};

double entropy(std::initializer_list<int64_t> counts, int64_t total) {
  double sum = 0;
  for (const int64_t count : counts) {
    const double share = static_cast<double>(count) / static_cast<double>(total);
    if (count > 0 && count < total) sum -= share * std::log(share);
  }
  return sum;
}

struct Sums {
  double information = 0;
  double uncertainty = 0;

  void add_cell(const Group& first, const Group& second) {
    int64_t u = 0;
    int64_t v = 0;
    int64_t both = 0;
    for (size_t i = 0; i < first.gap.size(); ++i) {
      int row_u = 0;
      int row_v = 0;
      int row_both = 0;
      for (size_t j = 0; j < second.gap.size(); ++j) {
        const int gap_above = first.gap[i] > second.gap[j] ? 1 : 0;
        const int measure_above = first.measure[i] > second.measure[j] ? 1 : 0;
        row_u += gap_above;
        row_v += measure_above;
        row_both += gap_above & measure_above;
      }
      u += row_u;
      v += row_v;
      both += row_both;
    }
    const int64_t pairs = std::ssize(first.gap) * std::ssize(second.gap);
    if (u == 0 || u == pairs) return;
    const double of_u = entropy({u, pairs - u}, pairs);
    uncertainty += of_u;
    information += of_u + entropy({v, pairs - v}, pairs) -
                   entropy({both, u - both, v - both, pairs - u - v + both}, pairs);
  }
};

Sums sums_given(const Partition& partition, const Ranking& measure, const Ranking& gap) {
  std::vector<Group> groups;
  for (const Rows& part : partition.parts) {
    Group& group = groups.emplace_back();
    for (const uint32_t run : part) {
      group.measure.push_back(static_cast<int>(measure.levels[run]));
      group.gap.push_back(static_cast<int>(gap.levels[run]));
    }
  }
  Sums sums;
  for (const Group& first : groups) {
    if (first.gap.size() == 1) continue;  // a cell of one pair has no entropy
    for (const Group& second : groups) {
      sums.add_cell(second, first);
      if (second.gap.size() == 1) sums.add_cell(first, second);
    }
  }
  return sums;
}

}  // namespace

Finding pgdl_score(const Sample& sample) {
  if (const auto obstacle = sample.obstacle())
    return sample.undefined({"pgdl_score"}, *obstacle).front();
  Finding finding{"pgdl_score", std::nullopt, sample.size()};
  const std::vector<const Factor*> factors = sample.varying();
  const Ranking measure(sample.measure);
  const Ranking gap(sample.gap);
  for (size_t first = 0; first < factors.size(); ++first) {
    for (size_t second = 0; second < first; ++second) {
      const Sums sums = sums_given(
          Partition::by(std::vector{&factors[first]->codes, &factors[second]->codes}, sample.rows),
          measure, gap);
      if (sums.uncertainty > 0)
        finding.value =
            std::min(finding.value.value_or(1), std::max(0.0, sums.information / sums.uncertainty));
    }
  }
  if (!finding.value)
    finding.remark =
        factors.size() < 2 ? Remark::kOneHyperparameter : Remark::kNoSharedHyperparameters;
  return finding;
}

}  // namespace phdim
