#include "train/optimizer.hpp"

#include <torch/optim/adam.h>
#include <torch/optim/adamw.h>
#include <torch/optim/sgd.h>

#include "train/tensors.hpp"

namespace phdim {
namespace {

namespace optim = torch::optim;

constexpr const char* kSteps = "optimizer.steps";
constexpr const char* kHasState = "optimizer.has_state";  // not before its first step

template <class Options>
Options adam_options(const RunSettings& settings) {
  Options options(settings.learning_rate);
  std::get<0>(options.betas()) = settings.optimizer_momentum();
  return options.weight_decay(settings.weight_decay);
}

std::unique_ptr<optim::Optimizer> make_rule(const at::Tensor& parameters,
                                            const RunSettings& settings) {
  const std::vector tensors{parameters};
  if (settings.optimizer == "adam")
    return std::make_unique<optim::Adam>(tensors, adam_options<optim::AdamOptions>(settings));
  if (settings.optimizer == "adamw")
    return std::make_unique<optim::AdamW>(tensors, adam_options<optim::AdamWOptions>(settings));
  return std::make_unique<optim::SGD>(tensors, optim::SGDOptions(settings.learning_rate)
                                                   .momentum(settings.optimizer_momentum())
                                                   .weight_decay(settings.weight_decay));
}

// LibTorch's own archives are TorchScript, which can hold code. So the state is taken apart here.
struct State {
  std::map<std::string, at::Tensor> vectors;
  int64_t* steps = nullptr;

  explicit State(optim::Optimizer& rule) {
    if (rule.state().empty()) return;
    optim::OptimizerParamState* own = rule.state().begin()->second.get();
    if (auto* sgd = dynamic_cast<optim::SGDParamState*>(own))
      vectors["optimizer.momentum"] = sgd->momentum_buffer();
    if (auto* adam = dynamic_cast<optim::AdamParamState*>(own)) take_moments(*adam);
    if (auto* adamw = dynamic_cast<optim::AdamWParamState*>(own)) take_moments(*adamw);
  }

  template <class Adam>
  void take_moments(Adam& adam) {
    vectors = {{"optimizer.mean", adam.exp_avg()}, {"optimizer.square", adam.exp_avg_sq()}};
    steps = &adam.step();
  }
};

// BLAS's dot product is several times as fast as LibTorch's norm.
at::Tensor length_of(const at::Tensor& vector) { return vector.dot(vector).sqrt_(); }

}  // namespace

Optimizer::Optimizer(const at::Tensor& parameters, const RunSettings& settings)
    : parameters_(parameters.detach()),
      learning_rate_(settings.learning_rate),
      rule_(make_rule(parameters_, settings)) {
  parameters_.mutable_grad() = at::zeros_like(parameters_);
  if (settings.optimizer != "sgd" || settings.optimizer_momentum() > 0 || settings.weight_decay > 0)
    before_ = at::empty_like(parameters_);
}

Optimizer::~Optimizer() = default;

at::Tensor Optimizer::step() {
  if (before_.defined()) before_.copy_(parameters_);
  rule_->step();
  if (before_.defined()) return length_of(before_.sub_(parameters_));
  return length_of(gradient()).mul_(learning_rate_);
}

void Optimizer::forget() { rule_->state().clear(); }

void Optimizer::save(Safetensors& file) const {
  const State state(*rule_);
  if (!state.vectors.empty()) file.metadata[kHasState] = "yes";
  for (const auto& [name, vector] : state.vectors) file.tensors[name] = array_of(vector);
  if (state.steps != nullptr) file.metadata[kSteps] = std::to_string(*state.steps);
}

void Optimizer::load(const Safetensors& file) {
  forget();
  if (!file.metadata.contains(kHasState)) return;
  // LibTorch makes the state in its first step.
  const at::Tensor kept = parameters_.clone();
  rule_->step();
  parameters_.copy_(kept);
  const State state(*rule_);
  for (const auto& [name, vector] : state.vectors) vector.copy_(tensor_like(vector, file, name));
  if (state.steps != nullptr) *state.steps = std::stoll(file.metadata.at(kSteps));
}

}  // namespace phdim
