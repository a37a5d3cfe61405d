#include "phdim/measure/enough_losses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "phdim/measure/measures.hpp"

namespace phdim {
namespace {

std::vector<double> pilot_scores(size_t samples, size_t iterates, const EvaluateLosses& evaluate) {
  std::vector<size_t> pairs;
  for (size_t pilot = 0; pilot < LossScores::kPilots; ++pilot) {
    const size_t iterate = pilot * (iterates - 2) / (LossScores::kPilots - 1);
    pairs.insert(pairs.end(), {iterate, iterate + 1});
  }
  const MatrixView losses = evaluate(LossChoice::all(samples), pairs);
  LossScores scores(samples);
  std::vector<float> at_pilot(samples);
  std::vector<float> at_successor(samples);
  for (size_t row = 0; row < losses.rows; row += 2) {
    losses.read<float>(row, 0, at_pilot);
    losses.read<float>(row + 1, 0, at_successor);
    scores.add_pilot(at_pilot, at_successor);
  }
  return scores.scores();
}

// `excess` is the error over the one that is wanted. The error falls with the root of the count,
// or faster, but is itself uncertain. So the count grows by a factor of 2 to 8.
size_t next_count(size_t count, double excess, const LossTolerance& tolerance) {
  const double factor = std::clamp(excess * excess, 2.0, 8.0);
  const auto wanted = static_cast<size_t>(factor * static_cast<double>(count));
  // Measuring a subset and its halves would cost more than the other samples do.
  return std::min(2 * wanted > tolerance.samples ? tolerance.samples : wanted, tolerance.room);
}

}  // namespace

std::optional<double> add_enough_losses(Recording& recording, const LossTolerance& tolerance,
                                        const EvaluateLosses& evaluate, Random stream,
                                        const Execution& execution) {
  std::vector<size_t> iterates(recording.weights.rows);
  std::iota(iterates.begin(), iterates.end(), size_t{0});
  const std::vector<double> scores = pilot_scores(tolerance.samples, iterates.size(), evaluate);
  recording.loss_samples = tolerance.samples;
  size_t count = LossTolerance::kFirstSamples;
  while (count < tolerance.samples) {
    const LossChoice choice = LossChoice::draw(scores, count, stream.split(count));
    recording.losses = evaluate(choice, iterates);
    recording.loss_columns = count;
    recording.certain_losses = choice.certain;
    const Reading dimension = loss_dimension(recording, execution);
    std::optional<double> error;
    if (dimension.value) error = dimension.choice_error.value_or(0) / *dimension.value;
    const double excess = 2 * error.value_or(INFINITY) / tolerance.share;
    recording.losses_suffice = excess <= 1;
    if (recording.losses_suffice || count >= tolerance.room) return error;
    recording.losses = {};
    count = next_count(count, excess, tolerance);
  }
  recording.losses = evaluate(LossChoice::all(count), iterates);
  recording.loss_columns = count;
  recording.certain_losses.reset();
  return 0;
}

}  // namespace phdim
