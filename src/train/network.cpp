#include "train/network.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/conv2d.h>
#include <ATen/ops/cross_entropy_loss.h>
#include <ATen/ops/dropout.h>
#include <ATen/ops/linear.h>
#include <ATen/ops/max_pool2d.h>
#include <ATen/ops/mse_loss.h>

#include <cmath>

#include "train/tensors.hpp"

namespace phdim {
namespace {

at::Tensor loss_of(const at::Tensor& outputs, const at::Tensor& targets,
                   at::Reduction::Reduction reduction) {
  return targets.is_floating_point() ? at::mse_loss(outputs.squeeze(1), targets, reduction)
                                     : at::cross_entropy_loss(outputs, targets, {}, reduction);
}

}  // namespace

at::Tensor sample_losses(const at::Tensor& outputs, const at::Tensor& targets) {
  return loss_of(outputs, targets, at::Reduction::None);
}

at::Tensor mean_loss(const at::Tensor& outputs, const at::Tensor& targets) {
  return loss_of(outputs, targets, at::Reduction::Mean);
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
  for (const at::Tensor& view : split(flat_)) tensors_.push_back(view.detach().requires_grad_());
}

Tensors Network::split(const at::Tensor& flat) const {
  Tensors tensors;
  int64_t offset = 0;
  for (const Layer& layer : architecture_.layers) {
    at::Tensor weights =
        flat.narrow(0, offset, dim(layer.weights())).view({dim(layer.outputs), -1});
    offset += dim(layer.weights());
    // Filters have their channels last, like the images, so that no step reorders them.
    if (layer.kernel > 0)
      weights = weights.view({-1, dim(layer.kernel), dim(layer.kernel), dim(layer.inputs)})
                    .permute({0, 3, 1, 2});
    tensors.push_back(weights);
    tensors.push_back(flat.narrow(0, offset, dim(layer.outputs)));
    offset += dim(layer.outputs);
  }
  return tensors;
}

at::Tensor Network::forward(const at::Tensor& inputs, const Tensors& tensors,
                            double dropout) const {
  at::Tensor values = inputs;
  for (size_t index = 0; index < architecture_.layers.size(); ++index) {
    const Layer& layer = architecture_.layers[index];
    const at::Tensor& weights = tensors[2 * index];
    const at::Tensor& biases = tensors[2 * index + 1];
    values = layer.kernel == 0
                 ? at::linear(values.flatten(1), weights, biases)
                 : at::conv2d(values, weights, biases, dim(layer.stride), dim(layer.padding));
    // A maximum commutes with the ReLU, which has less to do after it.
    if (layer.pool > 1 || layer.pool_stride > 1)
      values = at::max_pool2d(values, dim(layer.pool), dim(layer.pool_stride));
    if (index + 1 == architecture_.layers.size()) break;
    values.relu_();
    if (dropout > 0) values = at::dropout(values, dropout, /*train=*/true);
  }
  return values;
}

std::string Network::tensor_name(size_t index) {
  return fmt::format("layers.{}.{}", index / 2, index % 2 == 0 ? "weight" : "bias");
}

Safetensors Network::contents() const {
  Safetensors file;
  for (size_t index = 0; index < tensors_.size(); ++index)
    file.tensors[tensor_name(index)] = array_of(tensors_[index]);
  return file;
}

void Network::load(const Safetensors& file) {
  const at::NoGradGuard no_gradients;
  Tensors loaded;
  for (size_t index = 0; index < tensors_.size(); ++index)
    loaded.push_back(tensor_like(tensors_[index], file, tensor_name(index)));
  for (size_t index = 0; index < tensors_.size(); ++index) tensors_[index].copy_(loaded[index]);
}

}  // namespace phdim
