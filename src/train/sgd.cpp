#include "train/sgd.hpp"

#include "phdim/core/execution.hpp"

namespace phdim {

Sgd::Sgd(Network& network, SampleSet samples, const RunSettings& settings, Random stream)
    : network_(network),
      samples_(std::move(samples)),
      learning_rate_(settings.learning_rate),
      batch_size_(settings.batch_size),
      stream_(stream) {}

void Sgd::take_step(size_t number) {
  // As with PyTorch's DataLoader, an epoch's last batch may be short.
  const size_t batches = divide_up(samples_.size(), batch_size_);
  if (std::exchange(epoch_, number / batches) != number / batches) {
    order_ =
        indices_of(stream_.split(epoch_).permutation(samples_.size())).to(samples_.inputs.device());
  }
  const int64_t first = dim(number % batches * batch_size_);
  const SampleSet batch = samples_.select(order_.slice(0, first, first + dim(batch_size_)));
  network_.step(batch.network_inputs(), batch.targets, learning_rate_);
}

}  // namespace phdim
