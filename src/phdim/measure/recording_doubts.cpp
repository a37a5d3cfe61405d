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
  return std::nullopt;
}

}  // namespace phdim
