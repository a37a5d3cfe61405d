#include "phdim/measure/loss_probe.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>

#include "phdim/measure/rounding.hpp"

namespace phdim {

void LossProbe::add(std::span<const float> losses) {
  constexpr size_t kProbes = 256;
  if (losses.empty() || window_ < 2) return;
  const size_t now = added_++;
  std::vector<float>& row = rows_[now % rows_.size()];
  row.resize(std::min(kProbes, losses.size()));
  const size_t stride = losses.size() / row.size();
  for (size_t probe = 0; probe < row.size(); ++probe) {
    row[probe] = losses[probe * stride];
    bits_ |= std::bit_cast<uint32_t>(row[probe]);
  }
  if (now == 0) return;

  const auto back = [&](size_t lag) {
    const std::vector<float>& earlier = rows_[(now - lag) % rows_.size()];
    return Eigen::ArrayXf::Map(earlier.data(), std::ssize(earlier)).cast<double>();
  };
  const auto x = back(1) - back(1).mean();
  const auto y = back(0) - back(0).mean();
  Step step{(x * y).sum() / std::sqrt(x.square().sum() * y.square().sum()),
            (back(0) - back(1)).abs().sum(), back(0).abs().sum()};
  if (now >= kLags.back()) {
    for (size_t at = 0; at < kLags.size(); ++at)
      step.at_lags[at] = (back(0) - back(kLags[at])).abs().sum();
  }
  if (steps_.size() < window_ - 1) steps_.emplace_back();
  steps_[(now - 1) % steps_.size()] = step;
}

std::optional<double> LossProbe::near_over_far() const {
  constexpr size_t kFewestSteps = 50;  // with fewer, chance can make near and far alike
  Eigen::Array4d sums = Eigen::Array4d::Zero();
  size_t counted = 0;
  for (const Step& step : steps_) {
    const auto distances = Eigen::Array4d::Map(step.at_lags.data());
    if (distances.sum() == 0) continue;
    sums += distances / distances.sum();  // so that no burst outweighs the other steps
    ++counted;
  }
  if (counted < kFewestSteps || sums.tail<2>().maxCoeff() == 0) return std::nullopt;
  return sums.head<2>().minCoeff() / sums.tail<2>().maxCoeff();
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
  recording.loss_near_over_far = near_over_far();
  // Losses that use fewer bits than a 16-bit type has, such as errors of 0 or 1, are exact.
  const int bits = significant_bits(bits_);
  if (bits == kFloat32Bits || used_bits(bits_) < kBfloat16Bits) return;
  std::ranges::sort(changes);
  recording.loss_step_in_roundings = changes[changes.size() / 2] / rounding_of(1, bits);
}

}  // namespace phdim
