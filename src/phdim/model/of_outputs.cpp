#include "phdim/model/of_outputs.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/model/of_weights.hpp"
#include "phdim/model/prediction.hpp"

namespace phdim {
namespace {

struct Pass {
  static constexpr int kBins = 15;

  double samples = 0;
  std::vector<double> margins;
  double entropy_sum = 0;
  // For each bin of the top probability, the samples that are right less the sum of it.
  Eigen::ArrayXd surplus = Eigen::ArrayXd::Zero(kBins);

  void add(const Prediction& prediction) {
    margins.push_back(prediction.margin);
    const Eigen::ArrayXd below_top = prediction.logits - prediction.logits.maxCoeff();
    const Eigen::ArrayXd odds = below_top.exp();
    const double top = 1 / odds.sum();
    // A masked class has the logit −∞, and adds nothing.
    entropy_sum -= std::log(top) + top * below_top.isFinite().select(odds * below_top, 0).sum();
    const int bin = std::clamp(static_cast<int>(std::ceil(top * kBins)) - 1, 0, kBins - 1);
    surplus[bin] += (prediction.is_right() ? 1 : 0) - top;
  }
};

Pass pass_over_data(Examination& examination) {
  Pass pass;
  examination.model().visit_all_outputs([&](const Outputs& outputs) {
    pass.samples += static_cast<double>(outputs.losses.size());
    examination.execution.report("outputs of all samples", outputs.share_done);
    for (size_t row = 0; row < outputs.classes.size(); ++row)
      pass.add(Prediction(outputs.logits, row, outputs.classes[row]));
  });
  return pass;
}

const Pass& classified(Examination& examination) {
  examination.classifier();
  return examination.once(pass_over_data);
}

double log_squared_margin(Examination& examination) {
  std::vector<double> margins = classified(examination).margins;
  const auto tenth = margins.begin() + std::max<ptrdiff_t>(std::ssize(margins) / 10 - 1, 0);
  std::ranges::nth_element(margins, tenth);
  if (*tenth <= 0)
    throw NotApplicable("a tenth of the samples or more is misclassified, so there is no margin");
  return 2 * std::log(*tenth);
}

double log_sum_over_paths(Examination& examination) {
  return std::log(examination.model().sum_over_paths());
}

}  // namespace

double training_samples(Examination& examination) {
  return examination.once(pass_over_data).samples;
}

Estimate inverse_margin(Examination& examination) {
  return {std::exp(-examination.once(log_squared_margin))};
}

Estimate output_entropy(Examination& examination) {
  const Pass& pass = classified(examination);
  return {pass.entropy_sum / pass.samples};
}

Estimate calibration_error(Examination& examination) {
  const Pass& pass = classified(examination);
  return {pass.surplus.abs().sum() / pass.samples};
}

Estimate log_path_norm(Examination& examination) { return {examination.once(log_sum_over_paths)}; }

Estimate log_path_norm_over_margin(Examination& examination) {
  const double margin = examination.once(log_squared_margin);
  return {log_path_norm(examination).value - margin};
}

Estimate log_spectral_over_margin(Examination& examination) {
  const double margin = examination.once(log_squared_margin);
  const double ranks = stable_rank_sum(examination).value;
  return {log_spectral_product(examination).value + std::log(ranks) - margin};
}

Estimate log_spectral_init_over_margin(Examination& examination) {
  const double margin = examination.once(log_squared_margin);
  const double changes = relative_change_sum(examination);
  return {log_spectral_product(examination).value + std::log(changes) - margin};
}

}  // namespace phdim
