#include "phdim/measure/loss_probe.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>

#include "phdim/measure/rounding.hpp"

namespace phdim {

void LossProbe::add(std::span<const float> losses) {
  constexpr size_t kProbes = 256;
  std::swap(previous_, current_);
  current_.resize(std::min(kProbes, losses.size()));
  for (size_t probe = 0; probe < current_.size(); ++probe) {
    current_[probe] = losses[probe * losses.size() / current_.size()];
    bits_ |= std::bit_cast<uint32_t>(current_[probe]);
  }
  if (previous_.empty() || window_ < 2) return;

  const auto before = Eigen::ArrayXf::Map(previous_.data(), std::ssize(previous_)).cast<double>();
  const auto after = Eigen::ArrayXf::Map(current_.data(), std::ssize(current_)).cast<double>();
  const auto x = before - before.mean();
  const auto y = after - after.mean();
  const Step step{(x * y).sum() / std::sqrt(x.square().sum() * y.square().sum()),
                  (after - before).abs().sum(), after.abs().sum()};
  if (steps_.size() < window_ - 1) steps_.emplace_back();
  steps_[steps_taken_ % steps_.size()] = step;
  ++steps_taken_;
}

void LossProbe::describe(Recording& recording) const {
  constexpr size_t kFewestSteps = 10;
  std::vector<double> correlations;
  std::vector<double> changes;
  for (const Step& step : steps_) {
    if (std::isfinite(step.correlation)) correlations.push_back(step.correlation);
    if (step.size > 0) changes.push_back(step.change / step.size);
  }
  if (correlations.size() < kFewestSteps) return;
  recording.loss_correlation =
      Eigen::ArrayXd::Map(correlations.data(), std::ssize(correlations)).mean();
  // Losses that use fewer bits than a 16-bit type has, such as errors of 0 or 1, are exact.
  const int bits = significant_bits(bits_);
  if (bits == kFloat32Bits || used_bits(bits_) < kBfloat16Bits) return;
  std::ranges::sort(changes);
  recording.loss_step_in_roundings = changes[changes.size() / 2] / rounding_of(1, bits);
}

}  // namespace phdim
