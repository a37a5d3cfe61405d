// The subset that the costly measures use: the examples that draw the highest lots, highest first.
// Lots let an adapter choose it in one pass over data of unknown length.
#pragma once

#include <vector>

#include "phdim/core/random.hpp"

namespace phdim {

inline constexpr size_t kUsualSubset = 2048;

// Those of the examples first ... first + count - 1.
inline std::vector<double> example_lots(uint64_t seed, size_t first, size_t count) {
  const Random stream = Random(seed).split("subset");
  std::vector<double> lots(count);
  for (size_t at = 0; at < count; ++at) lots[at] = stream.split(first + at).uniform();
  return lots;
}

}  // namespace phdim
