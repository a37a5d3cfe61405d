#pragma once

#include <ATen/core/Tensor.h>

#include <vector>

#include "phdim/core/random.hpp"
#include "phdim/io/safetensors.hpp"
#include "phdim/run/architecture.hpp"

namespace phdim {

// Squared error for real targets, and cross-entropy for classes, sample by sample.
at::Tensor sample_losses(const at::Tensor& outputs, const at::Tensor& targets);
at::Tensor mean_loss(const at::Tensor& outputs, const at::Tensor& targets);

using Tensors = std::vector<at::Tensor>;

// An architecture with its parameters.
class Network {
 public:
  // PyTorch's default initialisation: each weight and bias is uniform within ±1/√fan_in.
  Network(Architecture architecture, Random stream, at::Device device);

  // `inputs` are samples × features, or images with their channels last in memory.
  [[nodiscard]] at::Tensor forward(const at::Tensor& inputs) const {
    return forward(inputs, tensors_);
  }
  // With other parameters. Each hidden unit is dropped with the chance `dropout`.
  [[nodiscard]] at::Tensor forward(const at::Tensor& inputs, const Tensors& tensors,
                                   double dropout = 0) const;

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  // All parameters as one vector: each layer's weights, then its biases.
  [[nodiscard]] const at::Tensor& parameters() const { return flat_; }
  // The same values as weights and biases in turn, shaped as in PyTorch. Autograd follows these.
  [[nodiscard]] const Tensors& tensors() const { return tensors_; }
  // Views any vector that is laid out like the parameters as such tensors.
  [[nodiscard]] Tensors split(const at::Tensor& flat) const;

  // Named layers.N.weight and layers.N.bias.
  static std::string tensor_name(size_t index);
  [[nodiscard]] Safetensors contents() const;
  // Refuses a file of another model, and then changes nothing.
  void load(const Safetensors& file);

 private:
  Architecture architecture_;
  at::Tensor flat_;
  Tensors tensors_;
};

}  // namespace phdim
