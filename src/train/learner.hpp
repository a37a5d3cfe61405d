#pragma once

#include "phdim/measure/training.hpp"
#include "train/network.hpp"
#include "train/optimizer.hpp"
#include "train/tensors.hpp"

namespace phdim {

// A network in training: its weights, its optimizer's state, and the sums over its steps.
class Learner {
 public:
  Learner(Network& network, const RunSettings& settings);

  // One step on the batch's mean loss, by LibTorch's autograd. `noise` decides the dropout.
  void step(const SampleSet& batch, size_t batches_in_epoch, Random noise);
  void forget_momentum() { optimizer_.forget(); }

  [[nodiscard]] const Network& network() const { return network_; }
  // None after a checkpoint of phdim 0.1.
  [[nodiscard]] std::optional<History> history() const;

  [[nodiscard]] Safetensors contents() const;
  // Throws if the file does not fit, and is then as before the first step.
  void load(const Safetensors& file);

 private:
  Network& network_;
  Optimizer optimizer_;
  Tensors gradients_;  // views of the optimizer's
  double dropout_;
  // These stay on the device, so that a step never waits for it.
  at::Tensor distance_;
  at::Tensor losses_;
  bool has_history_ = true;
};

}  // namespace phdim
