#include "train/network_model.hpp"

#include <ATen/core/grad_mode.h>
#include <ATen/ops/ones_like.h>
#include <torch/csrc/autograd/autograd.h>

#include "phdim/model/subset.hpp"

namespace phdim {
namespace {

using torch::autograd::grad;

template <class T>
std::vector<T> values_of(const at::Tensor& tensor) {
  const at::Tensor own = tensor.detach().to(at::kCPU, c10::CppTypeToScalarType<T>()).contiguous();
  return {own.data_ptr<T>(), own.data_ptr<T>() + own.numel()};
}

// Adds the tensors, one after another, to a vector. An empty one counts as zeros.
void add_to(Model::Vector& vector, const Tensors& tensors) {
  size_t offset = 0;
  for (const at::Tensor& tensor : tensors) {
    vector.resize(std::max<size_t>(vector.size(), offset + tensor.numel()));
    at::from_blob(vector.data() + offset, tensor.sizes()).add_(tensor.detach().cpu());
    offset += tensor.numel();
  }
}

Model::Vector joined(const Tensors& tensors) {
  Model::Vector vector;
  add_to(vector, tensors);
  return vector;
}

at::Tensor highest_lots(size_t examples, uint64_t seed) {
  const at::Tensor lots = tensor_of(example_lots(seed, 0, examples));
  return std::get<1>(lots.topk(dim(std::min(kUsualSubset, examples))));
}

}  // namespace

NetworkModel::NetworkModel(const Network& trained, const Network& initial, SampleSet data,
                           uint64_t seed)
    : network_(trained),
      initial_(initial),
      data_(std::move(data)),
      subset_(data_.select(highest_lots(data_.size(), seed).to(data_.inputs.device()))) {}

Weights NetworkModel::weights() const {
  Weights weights{.parameter_count = network_.architecture().parameters()};
  for (size_t index = 0; index < network_.tensors().size(); index += 2) {
    const at::Tensor& tensor = network_.tensors()[index];
    weights.layers.push_back({Network::tensor_name(index),
                              {tensor.sizes().begin(), tensor.sizes().end()},
                              rows_of(tensor),
                              rows_of(initial_.tensors()[index])});
  }
  return weights;
}

SampleSet NetworkModel::samples_of(Batch batch) const {
  return subset_.slice(dim(batch.first), dim(batch.last - batch.first));
}

std::vector<SampleSet> NetworkModel::pieces_of(const SampleSet& samples) const {
  const int64_t size = dim(network_.architecture().examples_at_once());
  std::vector<SampleSet> pieces;
  for (int64_t first = 0; first < samples.size(); first += size)
    pieces.push_back(samples.slice(first, size));
  return pieces;
}

Tensors NetworkModel::split(View vector) const {
  Tensors parts;
  auto* next = const_cast<float*>(vector.data());  // only read
  for (const at::Tensor& tensor : network_.tensors()) {
    parts.push_back(at::from_blob(next, tensor.sizes()).to(tensor.device()));
    next += tensor.numel();
  }
  return parts;
}

Tensors NetworkModel::shifted(View shift) const {
  if (shift.empty()) return network_.tensors();
  Tensors tensors = split(shift);
  for (size_t index = 0; index < tensors.size(); ++index)
    tensors[index] = network_.tensors()[index].detach().add(tensors[index]).requires_grad_();
  return tensors;
}

at::Tensor NetworkModel::losses_of(const SampleSet& samples, const Tensors& tensors) const {
  return sample_losses(network_.forward(samples.network_inputs(), tensors), samples.targets);
}

at::Tensor NetworkModel::slope(const at::Tensor& value, const Tensors& direction) const {
  const Tensors gradients = grad({value}, network_.tensors(), {}, true, /*create_graph=*/true);
  at::Tensor sum = gradients[0].mul(direction[0]).sum();
  for (size_t index = 1; index < gradients.size(); ++index)
    sum = sum.add(gradients[index].mul(direction[index]).sum());
  return sum;
}

std::vector<size_t> NetworkModel::samples_of_each_example() {
  std::vector<size_t> ones(subset_.size(), 1);
  return ones;
}

Model::Vector NetworkModel::trainable() { return joined(network_.tensors()); }

Model::Vector NetworkModel::initial_trainable() { return joined(initial_.tensors()); }

void NetworkModel::visit_samples(const SampleSet& samples, const Tensors& tensors,
                                 const Visit& visit) const {
  const at::NoGradGuard no_gradients;
  for (const SampleSet& piece : pieces_of(samples)) {
    const at::Tensor logits = network_.forward(piece.network_inputs(), tensors);
    Outputs outputs{.losses = values_of<double>(sample_losses(logits, piece.targets))};
    if (!piece.targets.is_floating_point()) {
      outputs.logits = rows_of(logits);
      outputs.classes = values_of<int64_t>(piece.targets);
    }
    visit(outputs);
  }
}

void NetworkModel::visit_all_outputs(const Visit& visit) {
  visit_samples(data_, network_.tensors(), visit);
}

void NetworkModel::visit_outputs(Batch batch, View shift, const Visit& visit) {
  visit_samples(samples_of(batch), shifted(shift), visit);
}

std::pair<double, Model::Vector> NetworkModel::loss_and_gradient(Batch batch, View shift) {
  const Tensors tensors = shifted(shift);
  double total = 0;
  Vector gradient;
  for (const SampleSet& piece : pieces_of(samples_of(batch))) {
    const at::Tensor loss = losses_of(piece, tensors).sum().div(dim(batch.samples));
    total += loss.item<double>();
    add_to(gradient, grad({loss}, tensors));
  }
  return {total, std::move(gradient)};
}

Model::Vector NetworkModel::hessian_product(Batch batch, View direction) {
  const Tensors parts = split(direction);
  Vector product;
  for (const SampleSet& piece : pieces_of(samples_of(batch))) {
    const at::Tensor loss = losses_of(piece, network_.tensors()).sum().div(dim(batch.samples));
    add_to(product, grad({slope(loss, parts)}, network_.tensors()));
  }
  return product;
}

// The slope of Σ c ℓ is linear in c, so its gradient in c holds each sample's slope.
std::vector<double> NetworkModel::loss_slopes(Batch batch, View direction) {
  const Tensors parts = split(direction);
  std::vector<double> slopes;
  for (const SampleSet& piece : pieces_of(samples_of(batch))) {
    const at::Tensor losses = losses_of(piece, network_.tensors());
    const at::Tensor factors = at::ones_like(losses).requires_grad_();
    const at::Tensor own = grad({slope(factors.dot(losses), parts)}, {factors}).front();
    std::ranges::copy(values_of<double>(own), std::back_inserter(slopes));
  }
  return slopes;
}

MatrixView NetworkModel::inputs(Batch batch) { return rows_of(samples_of(batch).inputs); }

MatrixView NetworkModel::logits_at(View inputs) {
  const at::NoGradGuard no_gradients;
  std::vector<int64_t> shape = subset_.inputs.sizes().vec();
  shape[0] = -1;
  const at::Tensor values = tensor_of(Vector(inputs.begin(), inputs.end()));
  const SampleSet samples{values.view(shape).to(subset_.inputs.device())};
  return rows_of(network_.forward(samples.network_inputs()));
}

std::vector<double> NetworkModel::input_slopes(Batch batch, const std::vector<int64_t>& rivals) {
  const SampleSet samples = samples_of(batch);
  const at::Tensor inputs = samples.network_inputs().clone().requires_grad_();
  const at::Tensor logits = network_.forward(inputs);
  const auto sum_at = [&](const at::Tensor& classes) {
    return logits.gather(1, classes.to(logits.device()).unsqueeze(1)).sum();
  };
  const at::Tensor margins = sum_at(samples.targets).sub(sum_at(tensor_of(rivals)));
  const at::Tensor gradient = grad({margins}, {inputs}).front().to(at::kDouble);
  return values_of<double>(gradient.flatten(1).square().sum(1).sqrt());
}

double NetworkModel::sum_over_paths() {
  const at::NoGradGuard no_gradients;
  Tensors squares;
  for (const at::Tensor& tensor : network_.tensors())
    squares.push_back(tensor.to(at::kCPU, at::kDouble).square());  // float32 would overflow
  const at::Tensor input = subset_.slice(0, 1).network_inputs().to(at::kCPU, at::kDouble);
  return network_.forward(at::ones_like(input), squares).sum().item<double>();
}

}  // namespace phdim
