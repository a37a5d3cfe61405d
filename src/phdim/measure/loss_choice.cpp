#include "phdim/measure/loss_choice.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace phdim {

void LossScores::add_pilot(std::span<const float> losses, std::span<const float> successor) {
  // A tree has edges of one step and of many, and different samples carry each.
  add_change(losses, successor);
  if (!last_pilot_.empty()) add_change(last_pilot_, losses);
  last_pilot_.assign(losses.begin(), losses.end());
}

void LossScores::add_change(std::span<const float> before, std::span<const float> after) {
  const auto count = std::ssize(squares_);
  const auto change = (Eigen::ArrayXf::Map(after.data(), count).cast<double>() -
                       Eigen::ArrayXf::Map(before.data(), count).cast<double>())
                          .abs();
  const double total = change.sum();
  if (total > 0) Eigen::ArrayXd::Map(squares_.data(), count) += (change / total).square();
}

std::vector<double> LossScores::scores() const {
  // A sample that was still at every pilot may move later, so a tenth is shared evenly.
  constexpr double kEvenShare = 0.1;
  std::vector<double> scores = squares_;
  auto values = Eigen::ArrayXd::Map(scores.data(), std::ssize(scores));
  values = values.sqrt();
  if (values.sum() == 0) values = 1;
  values =
      values * ((1 - kEvenShare) / values.sum()) + kEvenShare / static_cast<double>(scores.size());
  return scores;
}

LossChoice LossChoice::draw(std::span<const double> scores, size_t count, Random stream) {
  const size_t total = scores.size();
  count = std::min(count, total);
  // Equal scores go in random order, or a period in the data could meet the stride of the draw.
  std::vector<uint32_t> order = stream.permutation(total);
  std::ranges::stable_sort(order, std::greater(), [&](uint32_t sample) { return scores[sample]; });

  const double share = static_cast<double>(count) / static_cast<double>(total);
  LossChoice choice;
  const auto keep = [&](size_t rank, double chance) {
    choice.samples.push_back(order[rank]);
    choice.weights.push_back(static_cast<float>(share / chance));
  };
  double rest = std::accumulate(scores.begin(), scores.end(), 0.0);
  const auto chance_of = [&](size_t rank) {
    return scores[order[rank]] * static_cast<double>(count - choice.certain) / rest;
  };
  while (choice.certain < count && (count == total || chance_of(choice.certain) >= 1)) {
    keep(choice.certain, 1);
    rest -= scores[order[choice.certain]];
    ++choice.certain;
  }
  // Systematic sampling: a sample is kept where the sum of the chances passes a whole number.
  double sum = stream.uniform();
  for (size_t rank = choice.certain; choice.samples.size() < count; ++rank) {
    sum += chance_of(rank);
    const bool is_needed = total - rank == count - choice.samples.size();  // against rounding
    if (sum < 1 && !is_needed) continue;
    keep(rank, chance_of(rank));
    sum -= 1;
  }
  return choice;
}

LossChoice LossChoice::all(size_t samples) {
  LossChoice choice{std::vector<uint32_t>(samples), std::vector<float>(samples, 1), samples};
  std::iota(choice.samples.begin(), choice.samples.end(), 0U);
  return choice;
}

void LossChoice::apply(std::span<const float> losses, float* row) const {
  for (size_t at = 0; at < samples.size(); ++at) row[at] = weights[at] * losses[samples[at]];
}

MatrixView half_of_losses(const MatrixView& chosen, size_t certain, size_t half) {
  constexpr size_t kHands = kLossHalves + 1;
  std::vector<size_t> drawn;
  for (size_t column = certain; column < chosen.columns; ++column) {
    // Every second deal runs backwards, so that no hand always gets the larger chances.
    const size_t place = (column - certain) % (2 * kHands);
    const size_t hand = std::min(place, 2 * kHands - 1 - place);
    if (hand == 0 || hand == half + 1) drawn.push_back(column);
  }
  const auto factor = static_cast<float>(chosen.columns - certain) /
                      static_cast<float>(std::max<size_t>(drawn.size(), 1));
  std::vector<float> values;
  values.reserve(chosen.rows * (certain + drawn.size()));
  std::vector<float> all(chosen.columns);
  for (size_t row = 0; row < chosen.rows; ++row) {
    chosen.read<float>(row, 0, all);
    values.insert(values.end(), all.data(), all.data() + certain);
    for (const size_t column : drawn) values.push_back(factor * all[column]);
  }
  return MatrixView::owning(std::move(values), certain + drawn.size());
}

// A half has twice the variance of the whole, and the whole is the mean of two halves. So a half
// differs from the whole by as much as the whole differs from the truth. The same holds for a bias
// that falls as one over the number of samples.
double error_of_choice(double value, std::span<const double> of_halves) {
  const auto halves = Eigen::ArrayXd::Map(of_halves.data(), std::ssize(of_halves));
  return std::sqrt((halves - value).square().mean());
}

}  // namespace phdim
