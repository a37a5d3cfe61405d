// Evaluates only as many samples along a trajectory as its loss dimension needs.
#pragma once

#include <functional>
#include <span>

#include "phdim/core/execution.hpp"
#include "phdim/core/recording.hpp"
#include "phdim/measure/loss_choice.hpp"

namespace phdim {

struct LossTolerance {
  static constexpr size_t kFirstSamples = 1024;
  // Every sample is evaluated at each pilot and at its successor.
  static constexpr size_t kPilotIterates = 2 * LossScores::kPilots;

  double share = 0;    // by which Dim 2 may differ from that of all samples
  size_t samples = 0;  // to choose from
  size_t room = 0;     // for so many of them

  // Whether the pilots and a first choice cost well under every loss.
  [[nodiscard]] bool can_save(size_t iterates) const {
    return share > 0 && samples > 2 * kFirstSamples && iterates >= 4 * kPilotIterates;
  }
};

// The weighted losses of the chosen samples, with a row for each of the ascending iterates.
using EvaluateLosses =
    std::function<MatrixView(const LossChoice& choice, std::span<const size_t> iterates)>;

// Gives a recording of weights its losses. It chooses more and more samples, until twice the
// standard error of the choice is within the tolerance, or all are taken, or the room is full.
// Returns that error as a share of Dim 2, if Dim 2 has a value.
std::optional<double> add_enough_losses(Recording& recording, const LossTolerance& tolerance,
                                        const EvaluateLosses& evaluate, Random stream,
                                        const Execution& execution = {});

}  // namespace phdim
