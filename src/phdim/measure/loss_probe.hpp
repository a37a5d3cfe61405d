#pragma once

#include <span>
#include <vector>

#include "phdim/core/recording.hpp"

namespace phdim {

// Follows a few of the losses from step to step, to tell whether they can be a trajectory.
class LossProbe {
 public:
  explicit LossProbe(size_t window) : window_(window) {}

  void add(std::span<const float> losses);
  // Fills in what the latest window shows: loss_correlation and loss_step_in_roundings.
  void describe(Recording& recording) const;

 private:
  struct Step {
    double correlation;  // NaN if all losses are equal
    double change;
    double size;
  };

  size_t window_;
  size_t steps_taken_ = 0;
  std::vector<Step> steps_;  // a ring
  std::vector<float> previous_;
  std::vector<float> current_;
  uint32_t bits_ = 0;
};

}  // namespace phdim
