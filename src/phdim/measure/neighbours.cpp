#include "phdim/measure/neighbours.hpp"

#include <Eigen/Core>
#include <bit>
#include <cmath>

namespace phdim {
namespace {

// Keeps the nearest of the points offered. Lengths that are not negative order as their bits do,
// so a candidate is one integer: length, then point.
class Nearest {
 public:
  explicit Nearest(size_t count) : count_(count), keys_(3 * count + 1) {}

  [[nodiscard]] float cutoff() const { return cutoff_; }

  void offer(float length, size_t point) {
    keys_[size_] = uint64_t{std::bit_cast<uint32_t>(length)} << 32 | point;
    size_ += length < cutoff_ ? 1 : 0;
    if (size_ == keys_.size()) shrink();
  }

  void write(Neighbour* list) {
    shrink();
    std::sort(keys_.data(), keys_.data() + count_);
    for (size_t at = 0; at < count_; ++at)
      list[at] = {length_of(keys_[at]), static_cast<uint32_t>(keys_[at])};
  }

 private:
  static float length_of(uint64_t key) {
    return std::bit_cast<float>(static_cast<uint32_t>(key >> 32));
  }

  void shrink() {
    std::nth_element(keys_.data(), keys_.data() + count_ - 1, keys_.data() + size_);
    size_ = count_;
    cutoff_ = length_of(keys_[count_ - 1]);
  }

  size_t count_;
  std::vector<uint64_t> keys_;
  size_t size_ = 0;
  float cutoff_ = INFINITY;
};

using Lengths = Eigen::Map<const Eigen::ArrayXf>;

}  // namespace

Neighbours::Neighbours(const DistanceMatrix& matrix, const Execution& execution)
    : count_(std::min(kMost, matrix.size() - 1)),
      lists_(matrix.size() * count_),
      blocks_(divide_up(matrix.size(), kBlock)),
      least_(blocks_ * blocks_, INFINITY) {
  if (count_ == 0) return;
  // Points are offered from the diagonal outward: along a trajectory the nearest then come first,
  // and most pieces of the matrix are passed over after one vector comparison.
  parallel_for(blocks_, execution, "neighbours", [&](size_t block) {
    const size_t first = block * kBlock;
    const size_t width = std::min(kBlock, matrix.size() - first);
    std::vector<Nearest> nearest(width, Nearest(count_));
    Eigen::ArrayXf cutoffs(width);
    float* least = &least_[block * blocks_];
    for (size_t at = 0; at < width; ++at) {
      const float* row = matrix.row(first + at);
      for (size_t end = first + at; end > 0;) {
        const size_t begin = (end - 1) / (kBlock / 2) * (kBlock / 2);
        const float shortest =
            Lengths(row + begin, static_cast<Eigen::Index>(end - begin)).minCoeff();
        least[begin / kBlock] = std::min(least[begin / kBlock], shortest);
        if (shortest < nearest[at].cutoff()) {
          for (size_t other = end; other-- > begin;) nearest[at].offer(row[other], other);
        }
        end = begin;
      }
      cutoffs.data()[at] = nearest[at].cutoff();
    }
    for (size_t other = first + 1; other < matrix.size(); ++other) {
      const auto count = static_cast<Eigen::Index>(std::min(width, other - first));
      const float* row = matrix.row(other) + first;
      for (size_t ahead = 0; ahead < width; ahead += 16)
        __builtin_prefetch(matrix.row(std::min(other + 8, matrix.size() - 1)) + first + ahead);
      if ((Lengths(row, count) - cutoffs.head(count)).minCoeff() >= 0) continue;
      for (Eigen::Index at = 0; at < count; ++at) {
        if (row[at] >= cutoffs[at]) continue;
        nearest[at].offer(row[at], other);
        cutoffs[at] = nearest[at].cutoff();
      }
    }
    for (size_t at = 0; at < width; ++at) nearest[at].write(&lists_[(first + at) * count_]);
  });
}

}  // namespace phdim
