#pragma once

#include <array>
#include <span>
#include <vector>

#include "phdim/core/recording.hpp"

namespace phdim {

// Follows a few of the losses from step to step, to tell whether they can be a trajectory.
class LossProbe {
 public:
  explicit LossProbe(size_t window) : window_(window) {}

  void add(std::span<const float> losses);
  // Fills in what the latest window shows of the losses.
  void describe(Recording& recording) const;

 private:
  // Two near and two far, since losses may oscillate, or return with the same batches.
  static constexpr std::array<size_t, 4> kLags{1, 2, 29, 31};

  struct Step {
    double correlation;  // NaN if all losses are equal
    double change;
    double size;
    std::array<double, kLags.size()> at_lags{};  // the distances to earlier rows
  };

  [[nodiscard]] std::optional<double> near_over_far() const;

  size_t window_;
  size_t added_ = 0;
  std::vector<Step> steps_;                                // a ring
  std::array<std::vector<float>, kLags.back() + 1> rows_;  // a ring too
  uint32_t bits_ = 0;
};

}  // namespace phdim
