#pragma once

#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace phdim {

// Disjoint sets, with union by size and path halving.
class Components {
 public:
  explicit Components(size_t count) : parent_(count), size_(count, 1) {
    std::iota(parent_.begin(), parent_.end(), 0U);
  }

  uint32_t root(uint32_t item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }

  size_t size_of(uint32_t item) { return size_[root(item)]; }

  // Returns false if they were joined already.
  bool join(uint32_t first, uint32_t second) {
    first = root(first);
    second = root(second);
    if (first == second) return false;
    if (size_[first] < size_[second]) std::swap(first, second);
    parent_[second] = first;
    size_[first] += size_[second];
    return true;
  }

 private:
  std::vector<uint32_t> parent_;
  std::vector<uint32_t> size_;
};

}  // namespace phdim
