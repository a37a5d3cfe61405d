// A few weighted samples that stand for all in the Manhattan distance between vectors of losses.
// That distance is a sum in which few samples carry most of the movement. So samples are chosen by
// how much they move, and weighted by one over their chance, which leaves every distance unbiased.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phdim/core/matrix.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// How much each sample moves, from pilots: iterates at which every loss was evaluated.
class LossScores {
 public:
  // Pilots work best evenly spread over the trajectory. More than these gain little.
  static constexpr size_t kPilots = 24;

  explicit LossScores(size_t samples) : squares_(samples) {}

  // Takes the losses at an iterate and at its successor. Pilots come in the order of training.
  void add_pilot(std::span<const float> losses, std::span<const float> successor);

  // They are positive, and sum to 1.
  [[nodiscard]] std::vector<double> scores() const;

 private:
  void add_change(std::span<const float> before, std::span<const float> after);

  std::vector<double> squares_;
  std::vector<float> last_pilot_;
};

struct LossChoice {
  // The first `certain` are in every draw. The others follow by their chance.
  std::vector<uint32_t> samples;
  // The mean of weight × value over these samples estimates the mean of the value over all.
  std::vector<float> weights;
  size_t certain = 0;

  // Draws `count` samples, each with a chance in proportion to its score, or with certainty.
  static LossChoice draw(std::span<const double> scores, size_t count, Random stream);

  // Every sample, in order.
  static LossChoice all(size_t samples);

  // Writes the weighted losses of the chosen samples, from those of all.
  void apply(std::span<const float> losses, float* row) const;
};

// The samples that are not certain are dealt into four hands. Two hands make a half, and there are
// three ways to do so whose errors are uncorrelated.
inline constexpr size_t kLossHalves = 3;

// The weighted losses as one half of the choice gives them, from rows that apply() wrote.
// Manhattan distances between its rows estimate those between the rows of `chosen`.
MatrixView half_of_losses(const MatrixView& chosen, size_t certain, size_t half);

// The error that the choice adds to a measure, from its value and those that the halves give.
double error_of_choice(double value, std::span<const double> of_halves);

}  // namespace phdim
