#pragma once

#include "train/learner.hpp"

namespace phdim {

// Steps on batches from a fresh shuffle each epoch. A step's batch and its dropout follow from its
// number alone, so training can go on from any step.
class Sgd {
 public:
  Sgd(Learner& learner, SampleSet samples, size_t batch_size, Random stream);

  void take_step(size_t number);
  [[nodiscard]] const SampleSet& samples() const { return samples_; }

 private:
  Learner& learner_;
  SampleSet samples_;
  size_t batch_size_;
  Random stream_;
  size_t epoch_ = SIZE_MAX;
  at::Tensor order_;
};

}  // namespace phdim
