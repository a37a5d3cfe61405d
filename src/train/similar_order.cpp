// Halves the samples again and again, each time along the line between two patterns far apart.
#include "train/similar_order.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "phdim/core/execution.hpp"

namespace phdim {
namespace {

class Sorter {
 public:
  Sorter(const Patterns& patterns, size_t group)
      : patterns_(patterns), group_(group), sides_(patterns.bits.size() / patterns.words) {}

  void sort(std::span<uint32_t> samples) {
    if (samples.size() <= group_) return;
    const size_t half = round_up(samples.size() / 2, group_);
    const auto farthest_from = [&](const Pattern& from) {
      return pattern(
          std::ranges::max(samples, {}, [&](uint32_t sample) { return distance(from, sample); }));
    };
    Pattern first = farthest_from(pattern(samples.front()));
    Pattern second = farthest_from(first);
    for (int round = 0; round < kRounds; ++round) {
      if (round > 0) {
        first = majority(samples.first(half));
        second = majority(samples.subspan(half));
      }
      for (const uint32_t sample : samples)
        sides_[sample] = distance(first, sample) - distance(second, sample);
      std::ranges::nth_element(samples, samples.begin() + static_cast<ptrdiff_t>(half), {},
                               [&](uint32_t sample) { return sides_[sample]; });
    }
    sort(samples.first(half));
    sort(samples.subspan(half));
  }

 private:
  using Pattern = std::vector<uint64_t>;
  static constexpr int kRounds = 3;

  [[nodiscard]] Pattern pattern(uint32_t sample) const {
    const uint64_t* start = &patterns_.bits[sample * patterns_.words];
    return {start, start + patterns_.words};
  }

  [[nodiscard]] int distance(const Pattern& from, uint32_t sample) const {
    int count = 0;
    for (size_t word = 0; word < from.size(); ++word)
      count += std::popcount(from[word] ^ patterns_.bits[sample * patterns_.words + word]);
    return count;
  }

  // Bit by bit, over at most 31 of the samples.
  [[nodiscard]] Pattern majority(std::span<const uint32_t> samples) const {
    const size_t voters = std::min<size_t>(samples.size(), 31);
    Pattern result(patterns_.words);
    for (size_t word = 0; word < result.size(); ++word) {
      // 64 counters, digit by digit. They start so that a majority carries into the highest.
      std::array<uint64_t, 5> digits{};
      for (size_t digit = 0; digit < digits.size(); ++digit)
        digits[digit] = -((15 - voters / 2) >> digit & 1);
      for (size_t voter = 0; voter < voters; ++voter) {
        uint64_t carry =
            patterns_.bits[samples[voter * (samples.size() / voters)] * patterns_.words + word];
        for (uint64_t& digit : digits) carry &= ~(digit ^= carry);
      }
      result[word] = digits.back();
    }
    return result;
  }

  const Patterns& patterns_;
  size_t group_;
  std::vector<int> sides_;
};

}  // namespace

std::vector<uint32_t> similar_order(const Patterns& patterns, size_t group) {
  std::vector<uint32_t> order(patterns.bits.size() / patterns.words);
  std::iota(order.begin(), order.end(), 0U);
  Sorter(patterns, group).sort(order);
  return order;
}

}  // namespace phdim
