#include "phdim/measure/sketch.hpp"

namespace phdim {
namespace {

constexpr size_t kWindows = 4096;
constexpr size_t kTable = kWindows + Sketch::kBlock;
constexpr size_t kAlignment = 8;  // doubles in a cache line

}  // namespace

Sketch::Sketch(size_t columns, Random stream)
    : columns_(columns), stream_(stream), signs_(2 * kTable) {
  // The table is followed by its negative, so that two blocks' signs are never correlated.
  for (size_t at = 0; at < kTable; ++at) {
    signs_[at] = stream.below(2) == 0 ? 1 : -1;
    signs_[kTable + at] = -signs_[at];
  }
}

void Sketch::add_block(size_t block, std::span<const float> weights, WeightSummary& summary,
                       std::span<double> sums) const {
  Random stream = stream_.split(block);
  const size_t window = stream.below(kWindows);
  const size_t table = stream.below(2);
  absorb_weights(weights, summary, &signs_[table * kTable + window],
                 &sums[stream.below(columns_ / kAlignment) * kAlignment]);
}

std::vector<double> Sketch::fold(std::span<const double> sums) const {
  std::vector<double> folded(columns_);
  for (size_t start = 0; start < sums.size(); start += sum_length()) {
    for (size_t at = 0; at < columns_; ++at) folded[at] += sums[start + at];
    for (size_t at = 0; at < kBlock; ++at) folded[at] += sums[start + columns_ + at];
  }
  return folded;
}

}  // namespace phdim
