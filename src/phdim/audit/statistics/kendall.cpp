#include "phdim/audit/statistics/kendall.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/core/limits.hpp"

namespace phdim {
namespace {

// Goes through the runs in `order`, and adds to each the earlier ones that are below it in `second`
// less those above, times `sign`. A Fenwick tree counts them.
void add_pairs_with_earlier_runs(const Rows& order, const Ranking& first, const Ranking& second,
                                 double sign, std::vector<double>& sums) {
  std::vector<double> tree(second.distinct + 1);
  const auto count_below = [&](size_t level) {
    double count = 0;
    for (; level > 0; level &= level - 1) count += tree[level];
    return count;
  };
  size_t added = 0;
  for (const uint32_t run : order) {
    for (; first.levels[order[added]] != first.levels[run]; ++added) {  // ties make no pair
      for (size_t node = second.levels[order[added]] + 1; node < tree.size(); node += node & -node)
        ++tree[node];
    }
    const double above = static_cast<double>(added) - count_below(second.levels[run] + 1);
    sums[run] += sign * (count_below(second.levels[run]) - above);
  }
}

}  // namespace

PairCounter::PairCounter(const Ranking& first, size_t levels) {
  uint32_t end = 0;
  for (const double count : first.level_counts()) {
    end += static_cast<uint32_t>(count);
    tie_ends_.push_back(end);
  }
  size_t total = 0;
  do {
    starts_.push_back(total);
    levels = (levels + 15) / 16;
    total += levels;
  } while (levels > 1);
  nodes_.resize(total);
}

template <size_t kDigits>
double PairCounter::count(std::span<const uint32_t> second, std::span<const float> weights) {
  static const std::array<Node, 16> signs = [] {
    std::array<Node, 16> table;
    for (size_t digit = 0; digit < 16; ++digit)
      table[digit] = (Node::LinSpaced(0, 15) - static_cast<float>(digit)).sign();
    return table;
  }();
  std::ranges::fill(nodes_, Node::Zero());
  std::array<Node*, kDigits> trees{};
  for (size_t digit = 0; digit < kDigits; ++digit) trees[digit] = &nodes_[starts_[digit]];
  double total = 0;
  size_t begin = 0;
  for (const size_t end : tie_ends_) {  // runs that tie are all counted before any is added
    for (size_t run = begin; run < end; ++run) {
      float balance = 0;
      for (size_t digit = 0, level = second[run]; digit < kDigits; ++digit, level /= 16)
        balance += trees[digit][level / 16].data()[level % 16];
      total += weights.empty() ? balance : double{weights[run]} * balance;
    }
    for (; begin < end; ++begin) {
      const float weight = weights.empty() ? 1 : weights[begin];
      for (size_t digit = 0, level = second[begin]; digit < kDigits; ++digit, level /= 16)
        trees[digit][level / 16] += weight * signs[level % 16];
    }
  }
  return total;
}

double PairCounter::concordance(std::span<const uint32_t> second, std::span<const float> weights) {
  static_assert(limits::kTableRows <= 1 << 20);
  constexpr std::array kByDigits{&PairCounter::count<1>, &PairCounter::count<2>,
                                 &PairCounter::count<3>, &PairCounter::count<4>,
                                 &PairCounter::count<5>};
  return (this->*kByDigits.at(starts_.size() - 1))(second, weights);
}

double untied_pairs(const Ranking& ranking, std::span<const float> weights) {
  double pairs = 0;
  double below = 0;
  for (const double count : ranking.level_counts(weights)) {
    pairs += count * below;
    below += count;
  }
  return pairs;
}

std::optional<double> kendall(const Ranking& first, const Ranking& second,
                              std::span<const float> weights) {
  const double scale = std::sqrt(untied_pairs(first, weights) * untied_pairs(second, weights));
  if (scale == 0) return std::nullopt;
  const std::vector<float> ordered_weights =
      weights.empty() ? std::vector<float>()
                      : pick(std::vector(weights.begin(), weights.end()), first.order);
  return PairCounter(first, second.distinct)
             .concordance(pick(second.levels, first.order), ordered_weights) /
         scale;
}

std::vector<double> kendall_without_each(const Ranking& first, const Ranking& second) {
  std::vector<double> own(first.order.size());  // each run's concordant less discordant pairs
  add_pairs_with_earlier_runs(first.order, first, second, 1, own);
  add_pairs_with_earlier_runs({first.order.rbegin(), first.order.rend()}, first, second, -1, own);
  const double concordance = array_of(own).sum() / 2;
  const auto untied_without_each = [&](const Ranking& ranking) {
    const Eigen::ArrayXd tied = array_of(pick(ranking.level_counts(), ranking.levels));
    return Eigen::ArrayXd(untied_pairs(ranking) - (static_cast<double>(own.size()) - tied));
  };
  const Eigen::ArrayXd scales = (untied_without_each(first) * untied_without_each(second)).sqrt();
  const Eigen::ArrayXd taus = (scales > 0).select((concordance - array_of(own)) / scales, 0);
  return {taus.begin(), taus.end()};
}

}  // namespace phdim
