#include "phdim/model/examination.hpp"

#include <cmath>

namespace phdim {
namespace {

Model::Vector read_trainable(Examination& examination) { return examination.model().trainable(); }

}  // namespace

Model& Examination::model() {
  if (model_ == nullptr) throw NotApplicable("it needs the model with its training data");
  return *model_;
}

Model& Examination::classifier() {
  if (!model().classifies()) throw NotApplicable("it needs classes and their logits");
  return model();
}

std::vector<Batch> Examination::batches(size_t samples) {
  std::vector<Batch> batches(1);
  for (const size_t own : model().samples_of_each_example()) {
    const size_t next = batches.back().last;
    if (batches.back().samples >= samples) batches.push_back({next, next});
    ++batches.back().last;
    batches.back().samples += own;
  }
  return batches;
}

Eigen::Map<const Eigen::ArrayXf> Examination::trainable() { return as_array(once(read_trainable)); }

Estimate mean_of_draws(const Eigen::ArrayXd& values, const Eigen::ArrayXd& weights) {
  const Eigen::ArrayXd shares = weights / weights.sum();
  const double mean = (shares * values).sum();
  const auto count = static_cast<double>(values.size());
  const double variance = (shares * (values - mean)).square().sum() * count / (count - 1);
  return {mean, std::sqrt(variance)};
}

}  // namespace phdim
