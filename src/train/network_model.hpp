#pragma once

#include "phdim/model/model.hpp"
#include "phdim/model/weights.hpp"
#include "train/network.hpp"
#include "train/tensors.hpp"

namespace phdim {

// A built-in network as the measures of a model see it. Vectors and the subset are in the order
// that a PyTorch module would have, so both adapters make the same draws.
class NetworkModel final : public Model {
 public:
  NetworkModel(const Network& trained, const Network& initial, SampleSet data, uint64_t seed);

  [[nodiscard]] Weights weights() const;

  bool classifies() override { return !data_.targets.is_floating_point(); }
  std::vector<size_t> samples_of_each_example() override;
  Vector trainable() override;
  Vector initial_trainable() override;
  void visit_all_outputs(const Visit& visit) override;
  void visit_outputs(Batch batch, View shift, const Visit& visit) override;
  std::pair<double, Vector> loss_and_gradient(Batch batch, View shift) override;
  Vector hessian_product(Batch batch, View direction) override;
  std::vector<double> loss_slopes(Batch batch, View direction) override;
  MatrixView inputs(Batch batch) override;
  MatrixView logits_at(View inputs) override;
  std::vector<double> input_slopes(Batch batch, const std::vector<int64_t>& rivals) override;
  double sum_over_paths() override;

 private:
  [[nodiscard]] SampleSet samples_of(Batch batch) const;
  [[nodiscard]] std::vector<SampleSet> pieces_of(const SampleSet& samples) const;
  [[nodiscard]] Tensors split(View vector) const;
  [[nodiscard]] Tensors shifted(View shift) const;
  [[nodiscard]] at::Tensor losses_of(const SampleSet& samples, const Tensors& tensors) const;
  // direction · ∇value, which can be differentiated again.
  [[nodiscard]] at::Tensor slope(const at::Tensor& value, const Tensors& direction) const;
  void visit_samples(const SampleSet& samples, const Tensors& tensors, const Visit& visit) const;

  const Network& network_;
  const Network& initial_;
  SampleSet data_;
  SampleSet subset_;
};

}  // namespace phdim
