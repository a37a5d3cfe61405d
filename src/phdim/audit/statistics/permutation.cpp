#include "phdim/audit/statistics/permutation.hpp"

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
    if (some[at] - some[at - 1] > 1e-4 * width)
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

Permutations::Permutations(size_t count, Random stream, const Execution& execution)
    : count_(count), stream_(stream), execution_(execution.silent()) {}

Permutations Permutations::at_most(size_t count) const {
  return Permutations(std::min(count, count_), stream_, execution_);
}

void Permutations::for_each_piece(Random stream,
                                  const std::function<void(Random, size_t, size_t)>& draw) const {
  constexpr size_t kPiece = 1250;  // fixed, so that threads change no draw
  parallel_for(divide_up(count_, kPiece), execution_, "", [&](size_t piece) {
    draw(stream.split(piece), piece * kPiece, std::min(count_, (piece + 1) * kPiece));
  });
}

std::vector<double> Permutations::null(const Shuffler& shuffler) const {
  std::vector<double> values(count_);
  for_each_piece(stream_, [&](Random stream, size_t first, size_t end) {
    const Shuffler own =
        shuffler;  // NOLINT(performance-unnecessary-copy-initialization): it shuffles what it holds
    for (size_t at = first; at < end; ++at) values[at] = own(stream);
  });
  return values;
}

std::vector<double> Permutations::shared_null(Random pattern, const Shuffler& shuffler) const {
  constexpr size_t kMostKeptValues = 4'000'000;
  const uint64_t key = pattern.bits();
  {
    const std::lock_guard lock(drawn_->mutex);
    if (drawn_->nulls.contains(key)) return drawn_->nulls.at(key);
  }
  std::vector<double> values = Permutations(count_, stream_.split(key), execution_).null(shuffler);
  const std::lock_guard lock(drawn_->mutex);
  if (drawn_->nulls.size() * count_ < kMostKeptValues) drawn_->nulls.emplace(key, values);
  return values;
}

void compare_with_null(Finding& finding, Tail tail, const std::vector<double>& null,
                       double rounding) {
  if (!finding.value) return;
  const auto extremity = [&](double value) {
    return tail == Tail::kBoth ? std::abs(value) : value;
  };
  const double threshold = extremity(*finding.value) - rounding;
  const auto count =
      std::ranges::count_if(null, [&](double value) { return extremity(value) >= threshold; });
  finding.p_value = static_cast<double>(1 + count) / static_cast<double>(1 + null.size());
  finding.null = histogram(null, *finding.value);
}

}  // namespace phdim
