#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phdim/measure/distance_matrix.hpp"

namespace phdim {

struct Neighbour {
  float length;
  uint32_t point;
};

// Each point's nearest others, nearest first. No point outside a list is nearer than its last.
class Neighbours {
 public:
  // A fifth of the points is the smallest subset drawn, and 0.8^48 of those miss a whole list.
  static constexpr size_t kMost = 48;
  static constexpr size_t kBlock = 64;  // consecutive points

  Neighbours(const DistanceMatrix& matrix, const Execution& execution);

  [[nodiscard]] std::span<const Neighbour> of(size_t point) const {
    return {lists_.data() + point * count_, count_};
  }
  [[nodiscard]] size_t blocks() const { return blocks_; }
  // The shortest distance between the points of two blocks.
  [[nodiscard]] float least_between(size_t first, size_t second) const {
    return least_[std::max(first, second) * blocks_ + std::min(first, second)];
  }

 private:
  size_t count_;
  std::vector<Neighbour> lists_;
  size_t blocks_;
  std::vector<float> least_;
};

}  // namespace phdim
