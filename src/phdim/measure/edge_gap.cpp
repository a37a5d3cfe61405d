#include "phdim/measure/edge_gap.hpp"

#include <fmt/format.h>

#include "phdim/measure/components.hpp"
#include "phdim/measure/lifetime_sum.hpp"

namespace phdim {

std::optional<Doubt> find_edge_gap(const Tree& tree, double alpha) {
  constexpr double kOutlierRatio = 4;  // the Cantor set's own gaps are 3
  constexpr double kDuplicateRatio = 10;
  constexpr double kShareThatMatters = 0.02;  // about the spread of one draw

  const auto first = static_cast<size_t>(std::ranges::count(tree, 0.0, &Edge::length));
  const auto edges = static_cast<double>(tree.size() - first);
  Components groups(tree.size() + 1);
  size_t largest_group = 0;
  for (size_t above = 1; above < tree.size(); ++above) {
    const Edge& below = tree[above - 1];
    groups.join(below.from, below.to);
    largest_group = std::max(largest_group, groups.size_of(below.from));
    if (above <= first || tree[above].length < kOutlierRatio * below.length) continue;

    // Below the gap lies either the body of the cloud, or many small clumps.
    const double ratio = tree[above].length / below.length;
    const Edge& longest = tree.back();
    if (10 * largest_group <= tree.size() || 2 * (above - first) < tree.size() - first) {
      if (ratio < kDuplicateRatio || static_cast<double>(above - first) < kShareThatMatters * edges)
        continue;
      return Doubt{ReadingStatus::kNearDuplicates,
                   fmt::format("{} points lie within {:.3g} of another, {:.3g} times closer than "
                               "the rest; merge or round them",
                               above - first, below.length, ratio)};
    }
    const double share = lifetime_sum(std::span(tree).subspan(above), alpha, longest.length) /
                         lifetime_sum(tree, alpha, longest.length);
    if (share < kShareThatMatters) continue;
    const uint32_t far =
        groups.size_of(longest.from) < groups.size_of(longest.to) ? longest.from : longest.to;
    const size_t others = groups.size_of(far) - 1;
    return Doubt{
        ReadingStatus::kOutlier,
        fmt::format("row {}{} lies {:.3g} from the rest; edges at least {:.3g} times longer than "
                    "all others make {:.0f}% of the lifetime sum",
                    far + 1, others == 0 ? "" : fmt::format(", with {} near it,", others),
                    longest.length, ratio, 100 * share)};
  }
  return std::nullopt;
}

}  // namespace phdim
