#pragma once

#include <ATen/core/Tensor.h>

#include <filesystem>
#include <map>
#include <vector>

#include "phdim/core/random.hpp"
#include "phdim/run/architecture.hpp"

namespace phdim {

// Squared error for real targets, and cross-entropy for classes, sample by sample.
at::Tensor sample_losses(const at::Tensor& outputs, const at::Tensor& targets);

// An architecture with its parameters, trained by LibTorch's autograd.
class Network {
 public:
  // PyTorch's default initialisation: each weight and bias is uniform within ±1/√fan_in.
  Network(Architecture architecture, Random stream, at::Device device);

  // `inputs` are samples × features, or images with their channels last in memory.
  [[nodiscard]] at::Tensor forward(at::Tensor inputs) const;

  // One step of plain SGD on the batch's mean loss.
  void step(const at::Tensor& inputs, const at::Tensor& targets, double learning_rate);

  [[nodiscard]] const Architecture& architecture() const { return architecture_; }
  // All parameters as one vector: each layer's weights, then its biases.
  [[nodiscard]] const at::Tensor& parameters() const { return flat_; }

  // As safetensors, named layers.N.weight and layers.N.bias and shaped as in PyTorch.
  using Metadata = std::map<std::string, std::string>;
  void save(const std::filesystem::path& path, const Metadata& metadata = {}) const;
  void load(const std::filesystem::path& path);

 private:
  Architecture architecture_;
  at::Tensor flat_;
  std::vector<at::Tensor> tensors_;  // views of flat_: weights and biases in turn
};

}  // namespace phdim
