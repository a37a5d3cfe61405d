#include "train/sgd.hpp"

#include "phdim/core/execution.hpp"

namespace phdim {

Sgd::Sgd(Learner& learner, SampleSet samples, size_t batch_size, Random stream)
    : learner_(learner), samples_(std::move(samples)), batch_size_(batch_size), stream_(stream) {}

void Sgd::take_step(size_t number) {
  // As with PyTorch's DataLoader, an epoch's last batch may be short.
  const size_t batches = divide_up(samples_.size(), batch_size_);
  if (epoch_ != number / batches) {
    epoch_ = number / batches;
    order_ =
        indices_of(stream_.split(epoch_).permutation(samples_.size())).to(samples_.inputs.device());
  }
  const int64_t first = dim(number % batches * batch_size_);
  const SampleSet batch = samples_.select(order_.slice(0, first, first + dim(batch_size_)));
  learner_.step(batch, batches, stream_.split("dropout").split(number));
}

}  // namespace phdim
