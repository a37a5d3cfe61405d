#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace phdim {

// For each sample, one bit for each unit: whether it is active.
struct Patterns {
  size_t words = 0;  // a sample
  std::vector<uint64_t> bits;
};

// An order of the samples in which each run of `group` has few units active among them.
std::vector<uint32_t> similar_order(const Patterns& patterns, size_t group);

}  // namespace phdim
