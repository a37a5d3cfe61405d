#include "phdim/measure/training.hpp"

namespace phdim {

std::optional<double> lr_batch_ratio(const Training& training) {
  return training.learning_rate / static_cast<double>(training.batch_size);
}

std::optional<double> path_length(const Training& training) {
  if (!training.history) return std::nullopt;
  return training.history->distance;
}

std::optional<double> training_loss_sum(const Training& training) {
  if (!training.history) return std::nullopt;
  return training.history->losses;
}

}  // namespace phdim
