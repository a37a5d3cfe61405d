#include "phdim/audit/permutation.hpp"

#include <algorithm>
#include <cmath>

namespace phdim {
namespace {

// A statistic of few runs takes evenly spaced values. Bins of a whole number of those spaces keep
// its histogram from looking like a comb.
NullDistribution histogram(const std::vector<double>& values, double observed) {
  constexpr double kBins = 36;
  const auto [low, high] = std::ranges::minmax(values);
  const double span = std::max(high, observed) - std::min(low, observed);
  double width = span > 0 ? std::max((high - low) / kBins, span / (4 * kBins)) : 0.01;
  std::vector<double> some(values.begin(),
                           values.begin() + std::min<ptrdiff_t>(std::ssize(values), 256));
  std::ranges::sort(some);
  double spacing = width;
  for (size_t at = 1; at < some.size(); ++at) {
    if (some[at] - some[at - 1] > 1e-6 * width)
      spacing = std::min(spacing, some[at] - some[at - 1]);
  }
  width = spacing * std::round(width / spacing);
  const double start = low - spacing / 2;
  NullDistribution null{start, 0,
                        std::vector<size_t>(static_cast<size_t>((high - start) / width) + 1)};
  null.high = start + width * static_cast<double>(null.counts.size());
  for (const double value : values) ++null.counts[static_cast<size_t>((value - start) / width)];
  return null;
}

}  // namespace

void test_by_permutation(Finding& finding, Tail tail, const Permutations& permutations,
                         const Shuffler& shuffler) {
  if (!finding.value) return;
  constexpr size_t kPiece = 1250;  // fixed, so that threads change no draw
  std::vector<double> values(permutations.count);
  parallel_for(
      divide_up(values.size(), kPiece), permutations.execution.silent(), "", [&](size_t piece) {
        const Shuffler own = shuffler;
        Random stream = permutations.stream.split(finding.statistic).split(piece);
        for (size_t at = piece * kPiece; at < std::min(values.size(), (piece + 1) * kPiece); ++at)
          values[at] = own(stream);
      });
  const auto extremity = [&](double value) {
    return tail == Tail::kBoth ? std::abs(value) : value;
  };
  const double threshold = extremity(*finding.value) - 1e-11;
  const auto count =
      std::ranges::count_if(values, [&](double value) { return extremity(value) >= threshold; });
  finding.p_value = static_cast<double>(1 + count) / static_cast<double>(1 + values.size());
  finding.null = histogram(values, *finding.value);
}

}  // namespace phdim
