#include "train/learner.hpp"

#include <ATen/Context.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/autograd.h>

#include "phdim/run/result.hpp"

namespace phdim {

Learner::Learner(Network& network, const RunSettings& settings)
    : network_(network),
      optimizer_(network.parameters(), settings),
      gradients_(network.split(optimizer_.gradient())),
      dropout_(settings.dropout),
      distance_(at::zeros({}, network.parameters().options().dtype(at::kDouble))),
      losses_(distance_.clone()) {}

void Learner::step(const SampleSet& batch, size_t batches_in_epoch, Random noise) {
  if (dropout_ > 0) {
    at::Generator generator = at::globalContext().defaultGenerator(batch.inputs.device());
    generator.set_current_seed(noise.bits());
  }
  const Tensors& tensors = network_.tensors();
  const at::Tensor loss =
      mean_loss(network_.forward(batch.network_inputs(), tensors, dropout_), batch.targets);
  const Tensors gradients = torch::autograd::grad({loss}, tensors);
  const at::NoGradGuard no_gradients;
  for (size_t index = 0; index < gradients.size(); ++index)
    gradients_[index].copy_(gradients[index]);
  distance_.add_(optimizer_.step());
  losses_.add_(loss, 1 / static_cast<double>(batches_in_epoch));
}

std::optional<History> Learner::history() const {
  if (!has_history_) return std::nullopt;
  return History{distance_.item<double>(), losses_.item<double>()};
}

Safetensors Learner::contents() const {
  Safetensors file = network_.contents();
  optimizer_.save(file);
  if (const auto sums = history()) file.metadata[kHistory] = nlohmann::json(*sums).dump();
  return file;
}

void Learner::load(const Safetensors& file) {
  const bool has_history = file.metadata.contains(kHistory);
  History sums;
  if (has_history) sums = nlohmann::json::parse(file.metadata.at(kHistory));
  try {
    optimizer_.load(file);
    network_.load(file);
  } catch (const std::exception&) {
    optimizer_.forget();
    throw;
  }
  has_history_ = has_history;
  distance_.fill_(sums.distance);
  losses_.fill_(sums.losses);
}

}  // namespace phdim
