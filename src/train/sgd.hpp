#pragma once

#include <functional>
#include <optional>

#include "train/network.hpp"
#include "train/tensors.hpp"

namespace phdim {

// Plain SGD with a fresh shuffle each epoch. A step's batch follows from its number alone, so
// training can go on from any step.
class Sgd {
 public:
  Sgd(Network& network, SampleSet samples, const RunSettings& settings, Random stream);

  void take_step(size_t number);
  [[nodiscard]] const SampleSet& samples() const { return samples_; }

 private:
  Network& network_;
  SampleSet samples_;
  double learning_rate_;
  size_t batch_size_;
  Random stream_;
  size_t epoch_ = SIZE_MAX;
  at::Tensor order_;
};

}  // namespace phdim
