#pragma once

#include <Eigen/Core>
#include <span>

#include "phdim/audit/design/factor.hpp"

namespace phdim {

// The order of some values, worked out once.
struct Ranking {
  Rows order;                    // of the runs, by ascending value
  std::vector<uint32_t> levels;  // each run's place among the distinct values
  size_t distinct = 0;

  explicit Ranking(std::span<const double> values);

  // How many runs each level has. With `weights`, a run counts that many times.
  [[nodiscard]] std::vector<double> level_counts(std::span<const float> weights = {}) const;
  // Ranks less their mean. Ties get their average rank.
  [[nodiscard]] Eigen::ArrayXd centred_ranks(std::span<const float> weights = {}) const;
};

// The value below which this share of `values` lies, interpolated as NumPy does.
double quantile_of(std::vector<double> values, double share);

inline std::span<const double> span_of(const Eigen::ArrayXd& values) {
  return {values.data(), static_cast<size_t>(values.size())};
}
inline Eigen::ArrayXd array_of(std::span<const double> values) {
  return Eigen::ArrayXd::Map(values.data(), static_cast<Eigen::Index>(values.size()));
}

}  // namespace phdim
