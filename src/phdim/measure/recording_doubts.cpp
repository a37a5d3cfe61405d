#include "phdim/measure/recording_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phdim/measure/rounding.hpp"
#include "phdim/measure/step_size.hpp"

namespace phdim {

std::optional<Doubt> doubt_of_weights(const Recording& recording, Cloud& weights) {
  const int bits = recording.significant_bits;
  std::vector<double> steps = step_lengths(weights);
  std::erase(steps, 0.0);
  const bool one_iterate = weights.size() + recording.unchanged_iterates < 2;
  if (steps.empty() && (bits == kFloat32Bits || one_iterate)) return std::nullopt;
  std::ranges::sort(steps);
  const double median = steps.empty() ? 0 : steps[steps.size() / 2];
  const double rounding = recording.rounding.value_or(rounding_of(recording.weight_norm, bits));
  if (median >= kFewestRoundings * rounding) return std::nullopt;
  return Doubt{ReadingStatus::kTooCoarse,
               fmt::format("weights of {} significant bits round by about {:.2g}, and the median "
                           "step is {:.2g}; record {}",
                           bits, rounding, median,
                           bits < kFloat32Bits ? "float32 weights" : "fewer, longer steps")};
}

std::optional<Doubt> doubt_of_losses(const Recording& recording) {
  // A sample with a high loss still has it a step later, even at a rate that nearly diverges. The
  // losses of two batches have no correlation, or a little where they are those of tokens.
  constexpr double kLeastCorrelation = 0.25;
  if (const auto correlation = recording.loss_correlation;
      correlation && *correlation < kLeastCorrelation) {
    return Doubt{ReadingStatus::kUnrelatedLosses,
                 fmt::format("one step's losses are unrelated to the next one's (a correlation of "
                             "{:.2f}), as those of the current batch are; give the losses of one "
                             "fixed set of samples, always in the same order",
                             *correlation)};
  }
  if (const auto step = recording.loss_step_in_roundings; step && *step < kFewestRoundings) {
    return Doubt{ReadingStatus::kTooCoarse,
                 fmt::format("the losses have 16 bits, and the median step is {:.2g} times their "
                             "rounding; evaluate them in float32",
                             *step)};
  }
  // Real trajectories with a Dim 2 of up to 9 gave 0.1 to 0.8. Noise that brings the ratio to 0.9
  // gives 45 for a true 3.5.
  constexpr double kMostNearOverFar = 0.9;
  if (const auto ratio = recording.loss_near_over_far; ratio && *ratio > kMostNearOverFar) {
    return Doubt{
        ReadingStatus::kUnrelatedLosses,
        fmt::format("consecutive rows of losses are hardly closer than distant ones "
                    "({:.2f} times as far), as with dropout or augmentation; evaluate them "
                    "in eval() mode, on fixed inputs",
                    *ratio)};
  }
  return std::nullopt;
}

}  // namespace phdim
