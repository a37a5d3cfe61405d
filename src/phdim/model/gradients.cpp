#include "phdim/model/gradients.hpp"

#include <algorithm>

namespace phdim {

// Cut n samples at random into k groups, each with its size n_i and its mean gradient g_i. Then
// Σ n_i ‖g_i − g‖² / (k − 1) estimates the variance by sample, as in an analysis of variance. With
// one sample a group it is exact.
Estimate gradient_noise(Examination& examination) {
  constexpr size_t kValues = size_t{1} << 31;  // in all the gradients, if the groups allow
  constexpr size_t kFewestGroups = 128;
  const Eigen::Index size = examination.trainable().size();
  const size_t samples = examination.subset().samples;
  const std::vector<Batch> groups =
      examination.batches(divide_up(samples, std::max(kFewestGroups, kValues / size)));
  if (groups.size() < 2) throw NotApplicable("it needs two examples");

  // Welford's method. Each group adds one term, whose expectation is the variance.
  Eigen::ArrayXf mean = Eigen::ArrayXf::Zero(size);
  Eigen::ArrayXd terms(groups.size());
  double seen = 0;
  parallel_for(groups.size(), examination.in_turn, "gradient noise", [&](size_t index) {
    const Model::Vector gradient = examination.model().loss_and_gradient(groups[index], {}).second;
    const auto offset = as_array(gradient) - mean;
    const auto own = static_cast<double>(groups[index].samples);
    terms[index] = dot(offset, offset) * own * seen / (own + seen);
    seen += own;
    mean += offset * static_cast<float>(own / seen);
  });
  const Eigen::Index count = terms.size() - 1;
  Estimate noise =
      mean_of_draws(terms.tail(count) * (seen - 1) / seen, Eigen::ArrayXd::Ones(count));
  if (groups.size() == samples || count == 1) noise.std_error.reset();
  return noise;
}

Estimate fisher_rao_norm(Examination& examination) {
  const auto weights = examination.trainable();
  const Model::View direction(weights.data(), weights.size());
  const std::vector<Batch> batches = examination.batches(128);
  double sum = 0;
  parallel_for(batches.size(), examination.in_turn, "Fisher-Rao norm", [&](size_t index) {
    for (const double slope : examination.model().loss_slopes(batches[index], direction))
      sum += slope * slope;
  });
  return {sum / static_cast<double>(examination.subset().samples)};
}

}  // namespace phdim
