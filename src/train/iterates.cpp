#include "train/iterates.hpp"

namespace phdim {

at::Tensor StoredIterates::weights(size_t iterate) {
  const std::byte* row = rows_.data + static_cast<ptrdiff_t>(iterate) * rows_.row_stride;
  return at::from_blob(const_cast<std::byte*>(row), {dim(rows_.columns)}, at::kFloat);  // only read
}

ReplayedIterates::ReplayedIterates(Learner& learner, Sgd& sgd, size_t first)
    : learner_(learner), sgd_(sgd), first_(first), start_(learner.contents()) {
  // The contents view tensors that the steps will change.
  for (auto& named : start_.tensors) {
    const MatrixView values = named.second.flat();
    named.second.matrix = MatrixView::owning(values.to_floats(), values.columns);
  }
}

at::Tensor ReplayedIterates::weights(size_t iterate) {
  if (steps_taken_ > iterate + 1) {
    learner_.load(start_);
    steps_taken_ = 0;
  }
  for (; steps_taken_ <= iterate; ++steps_taken_) sgd_.take_step(first_ + steps_taken_);
  return learner_.network().parameters();
}

}  // namespace phdim
