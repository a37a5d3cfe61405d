#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace phdim {

// SplitMix64. A stream is split by name or number and never shared, so a result does not depend
// on which thread drew first. The standard distributions differ between libraries; these do not.
// Run ids are made with split(), so its output is part of the results folder's format.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(mix(seed + kGamma)) {}

  [[nodiscard]] Random split(uint64_t label) const { return Random(state_ ^ mix(label - kGamma)); }
  [[nodiscard]] Random split(std::string_view label) const {
    Random stream = split(label.size());
    for (size_t start = 0; start < label.size(); start += sizeof(uint64_t)) {
      uint64_t word = 0;
      std::memcpy(&word, label.data() + start, std::min(sizeof word, label.size() - start));
      stream = stream.split(word);
    }
    return stream;
  }

  uint64_t bits() { return mix(state_ += kGamma); }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  // Uniform on 0 ... bound - 1, with a bias below bound / 2^64.
  size_t below(size_t bound) {
    return static_cast<size_t>((static_cast<__uint128_t>(bits()) * bound) >> 64);
  }

  template <class T>
  void shuffle(std::span<T> values) {
    for (size_t left = values.size(); left > 1; --left)
      std::swap(values[left - 1], values[below(left)]);
  }

  std::vector<uint32_t> permutation(size_t count) {
    std::vector<uint32_t> order(count);
    std::iota(order.begin(), order.end(), 0U);
    shuffle(std::span(order));
    return order;
  }

  // `count` of 0 ... population - 1 without replacement, ascending (Knuth's algorithm S).
  std::vector<uint32_t> subset(size_t population, size_t count) {
    std::vector<uint32_t> chosen;
    chosen.reserve(std::min(count, population));
    for (size_t item = 0; item < population && chosen.size() < count; ++item) {
      if (below(population - item) < count - chosen.size())
        chosen.push_back(static_cast<uint32_t>(item));
    }
    return chosen;
  }

 private:
  static constexpr uint64_t kGamma = 0x9e3779b97f4a7c15;
  static constexpr uint64_t mix(uint64_t value) {
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
  }

  uint64_t state_;
};

}  // namespace phdim
