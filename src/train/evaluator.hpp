#pragma once

#include <optional>

#include "phdim/core/execution.hpp"
#include "train/fcn_outputs.hpp"
#include "train/network.hpp"
#include "train/tensors.hpp"

namespace phdim {

struct Score {
  double loss = 0;
  std::optional<double> accuracy;  // none for regression
};

// Evaluates a network on one fixed set of samples, in chunks that do not depend on the cores.
class Evaluator {
 public:
  Evaluator(const Network& network, SampleSet samples, const Execution& execution);

  // Prepares for thousands of evaluations near the network's present weights.
  void specialise();

  // Of each sample, on the network's device. `next` may change the weights: it runs once they have
  // been read, beside the evaluation where that can be.
  at::Tensor losses(const std::function<void()>& next = [] {});
  Score score();

 private:
  const Network& network_;
  SampleSet samples_;
  Execution execution_;
  at::Tensor outputs_;
  std::optional<FcnOutputs> fcn_;
};

}  // namespace phdim
