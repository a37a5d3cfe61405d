#pragma once

#include <ATen/core/Tensor.h>

#include <memory>

#include "phdim/io/safetensors.hpp"
#include "phdim/run/settings.hpp"

namespace torch::optim {
class Optimizer;
}

namespace phdim {

// One of LibTorch's optimizers, on all parameters as one vector.
class Optimizer {
 public:
  Optimizer(const at::Tensor& parameters, const RunSettings& settings);
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  ~Optimizer();

  // Where the next step's gradient belongs.
  [[nodiscard]] const at::Tensor& gradient() const { return parameters_.grad(); }
  // Returns the step's length, on the parameters' device.
  at::Tensor step();
  // Drops the momentum and Adam's moments.
  void forget();

  // The state, under names that begin with "optimizer.".
  void save(Safetensors& file) const;
  // Refuses a file of another optimizer. The parameters do not change.
  void load(const Safetensors& file);

 private:
  at::Tensor parameters_;
  at::Tensor before_;  // the parameters before a step; not kept for plain SGD
  double learning_rate_;
  std::unique_ptr<torch::optim::Optimizer> rule_;
};

}  // namespace phdim
