#pragma once

#include <optional>

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {

// Counts concordant minus discordant pairs in n log n, against one fixed order.
class PairCounter {
 public:
  // The other variable has `levels` distinct values.
  PairCounter(const Ranking& first, size_t levels);

  // `second` holds the other variable's levels, and `weights` the runs' weights, both in the
  // first's order.
  double concordance(std::span<const uint32_t> second, std::span<const float> weights = {});

 private:
  // A tree over the hexadecimal digits of a level. Entry d of a node is the weight seen below
  // digit d, less that above it, so a query is one load and an update one vector sum a digit.
  using Node = Eigen::Array<float, 16, 1>;

  template <size_t kDigits>
  double count(std::span<const uint32_t> second, std::span<const float> weights);

  Rows tie_ends_;
  std::vector<size_t> starts_;  // of each digit's nodes, the lowest digit first
  std::vector<Node> nodes_;
};

// The pairs of runs that differ in a value.
double untied_pairs(const Ranking& ranking, std::span<const float> weights = {});

// τ-b. None if either variable is constant.
std::optional<double> kendall(const Ranking& first, const Ranking& second,
                              std::span<const float> weights = {});

// τ-b without each run in turn, all in n log n. It is 0 where the rest is constant.
std::vector<double> kendall_without_each(const Ranking& first, const Ranking& second);

}  // namespace phdim
