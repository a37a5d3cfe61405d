// The measures that come from how a model was trained, and not from where it ended.
#pragma once

#include <cstddef>
#include <optional>

namespace phdim {

// Sums over every step of a training.
struct History {
  double distance = 0;  // between the weights before and after the step
  double losses = 0;    // of the step's batch, over the number of batches in an epoch
};

struct Training {
  double learning_rate = 0;
  size_t batch_size = 0;
  std::optional<History> history;  // phdim 0.1 kept none
};

std::optional<double> lr_batch_ratio(const Training& training);
std::optional<double> path_length(const Training& training);
std::optional<double> training_loss_sum(const Training& training);

}  // namespace phdim
