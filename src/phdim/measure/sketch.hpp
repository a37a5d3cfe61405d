#pragma once

#include <span>
#include <vector>

#include "phdim/core/random.hpp"
#include "phdim/measure/weight_kernel.hpp"

namespace phdim {

// A CountSketch: each weight is added, with a random sign, to one of a few columns. Squared
// distances are kept in expectation, with a relative spread of √(2 / columns). Weights move by
// whole blocks, and a block's signs are a window of one table, so the loop is contiguous.
class Sketch {
 public:
  static constexpr size_t kBlock = 1024;

  Sketch(size_t columns, Random stream);

  // Sums have this length, so that a block never wraps; fold() brings them to `columns`.
  [[nodiscard]] size_t sum_length() const { return columns_ + kBlock; }
  void add_block(size_t block, std::span<const float> weights, WeightSummary& summary,
                 std::span<double> sums) const;
  [[nodiscard]] std::vector<double> fold(std::span<const double> sums) const;

 private:
  size_t columns_;
  Random stream_;
  std::vector<float> signs_;
};

}  // namespace phdim
