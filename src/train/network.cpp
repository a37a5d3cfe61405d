#include "train/network.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/mse_loss.h>
#include <torch/csrc/autograd/autograd.h>

#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/io/safetensors.hpp"
#include "train/tensors.hpp"

namespace phdim {
namespace {

at::Tensor loss_of(const at::Tensor& outputs, const at::Tensor& targets,
                   at::Reduction::Reduction reduction) {
  return targets.is_floating_point() ? at::mse_loss(outputs.squeeze(1), targets, reduction)
                                     : at::cross_entropy_loss(outputs, targets, {}, reduction);
}

std::string tensor_name(size_t index) {
  return fmt::format("layers.{}.{}", index / 2, index % 2 == 0 ? "weight" : "bias");
}

}  // namespace

at::Tensor sample_losses(const at::Tensor& outputs, const at::Tensor& targets) {
  return loss_of(outputs, targets, at::Reduction::None);
}

Network::Network(Architecture architecture, Random stream, at::Device device)
    : architecture_(std::move(architecture)) {
  std::vector<float> values;
  for (const Layer& layer : architecture_.layers) {
    const double bound = 1 / std::sqrt(layer.fan_in());
    for (size_t count = layer.weights() + layer.outputs; count > 0; --count)
      values.push_back(static_cast<float>((2 * stream.uniform() - 1) * bound));
  }
  flat_ = tensor_of(std::move(values)).to(device);
  int64_t offset = 0;
  const auto take = [&](size_t count) {
    offset += dim(count);
    return flat_.slice(0, offset - dim(count), offset);
  };
  for (const Layer& layer : architecture_.layers) {
    at::Tensor weights = take(layer.weights()).view({dim(layer.outputs), -1});
    // Filters have their channels last, like the images, so that no step reorders them.
    if (layer.kernel > 0)
      weights = weights.view({-1, dim(layer.kernel), dim(layer.kernel), dim(layer.inputs)})
                    .permute({0, 3, 1, 2});
    tensors_.push_back(weights.detach().requires_grad_());
    tensors_.push_back(take(layer.outputs).detach().requires_grad_());
  }
}

at::Tensor Network::forward(at::Tensor inputs) const {
  at::Tensor values = std::move(inputs);
  for (size_t index = 0; index < architecture_.layers.size(); ++index) {
    const Layer& layer = architecture_.layers[index];
    const at::Tensor& weights = tensors_[2 * index];
    const at::Tensor& biases = tensors_[2 * index + 1];
    values = layer.kernel == 0
                 ? at::linear(values.flatten(1), weights, biases)
                 : at::conv2d(values, weights, biases, dim(layer.stride), dim(layer.padding));
    // A maximum commutes with the ReLU, which has less to do after it.
    if (layer.pool > 1 || layer.pool_stride > 1)
      values = at::max_pool2d(values, dim(layer.pool), dim(layer.pool_stride));
    if (index + 1 == architecture_.layers.size()) break;
    values.relu_();
  }
  return values;
}

void Network::step(const at::Tensor& inputs, const at::Tensor& targets, double learning_rate) {
  const std::vector<at::Tensor> gradients =
      torch::autograd::grad({loss_of(forward(inputs), targets, at::Reduction::Mean)}, tensors_);
  const at::NoGradGuard no_gradients;
  for (size_t index = 0; index < tensors_.size(); ++index)
    tensors_[index].add_(gradients[index], -learning_rate);
}

void Network::save(const std::filesystem::path& path, const Metadata& metadata) const {
  Safetensors file{.metadata = metadata};
  for (size_t index = 0; index < tensors_.size(); ++index) {
    const at::Tensor& tensor = tensors_[index];
    file.tensors[tensor_name(index)] = {{tensor.sizes().begin(), tensor.sizes().end()},
                                        row_of(tensor.detach().cpu().contiguous())};
  }
  write_safetensors(path, file);
}

void Network::load(const std::filesystem::path& path) {
  const Safetensors file = parse_safetensors(read_file(path));
  const at::NoGradGuard no_gradients;
  std::vector<at::Tensor> loaded;
  for (size_t index = 0; index < tensors_.size(); ++index) {
    const auto found = file.tensors.find(tensor_name(index));
    if (found == file.tensors.end() || dim(found->second.flat().columns) != tensors_[index].numel())
      refuse("{}: {} does not fit the model", path.string(), tensor_name(index));
    loaded.push_back(tensor_of(found->second.flat().to_floats()).view(tensors_[index].sizes()));
  }
  for (size_t index = 0; index < tensors_.size(); ++index) tensors_[index].copy_(loaded[index]);
}

}  // namespace phdim
