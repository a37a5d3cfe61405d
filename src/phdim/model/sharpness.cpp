#include "phdim/model/sharpness.hpp"

#include <algorithm>

#include "phdim/model/noise.hpp"

namespace phdim {
namespace {

// The first step can cross the box, which is best where the loss is convex. Later ones shrink, for
// a maximum inside it.
double worst_rise(Model& model, Batch batch, const Eigen::ArrayXf& radii) {
  constexpr int kSteps = 20;
  Eigen::ArrayXf shift = Eigen::ArrayXf::Zero(radii.size());
  double start = 0;
  double highest = -HUGE_VAL;
  for (int step = 0; step < kSteps; ++step) {
    const auto [loss, gradient] = model.loss_and_gradient(batch, as_view(shift));
    if (step == 0) start = loss;
    highest = std::max(highest, loss);
    const float length = 2 * (1 - static_cast<float>(step) / kSteps);
    shift = (shift + length * radii * as_array(gradient).sign()).min(radii).max(-radii);
  }
  return std::max(highest, score_of(model, batch, as_view(shift)).loss) - start;
}

}  // namespace

// Each draw is taken with both signs. That cancels the gradient's term, which is most of the
// spread.
Estimate adaptive_sharpness_mean(Examination& examination) {
  constexpr float kRadius = 0.1F;
  Model& model = examination.model();
  const auto weights = examination.trainable();
  const std::vector<Batch> draws = batches_of_draws(examination, 64);
  Eigen::ArrayXd rises(draws.size());
  Eigen::ArrayXd samples(draws.size());
  parallel_for(draws.size(), examination.in_turn, "mean sharpness", [&](size_t draw) {
    const Batch batch = draws[draw];
    Eigen::ArrayXf shift = standard_normals(
        weights.size(), examination.stream("sharpness").split(draw), examination.execution);
    shift *= kRadius * weights.abs();
    const double forth = score_of(model, batch, as_view(shift)).loss;
    shift = -shift;
    const double back = score_of(model, batch, as_view(shift)).loss;
    rises[draw] = (forth + back) / 2 - score_of(model, batch).loss;
    samples[draw] = static_cast<double>(batch.samples);
  });
  return mean_of_draws(rises, samples);
}

Estimate adaptive_sharpness_worst(Examination& examination) {
  constexpr float kRadius = 0.002F;
  const Eigen::ArrayXf radii = kRadius * examination.trainable().abs();
  const std::vector<Batch> batches = examination.batches(128);
  double sum = 0;
  parallel_for(batches.size(), examination.in_turn, "worst sharpness", [&](size_t index) {
    const Batch batch = batches[index];
    sum += static_cast<double>(batch.samples) * worst_rise(examination.model(), batch, radii);
  });
  return {sum / static_cast<double>(examination.subset().samples)};
}

}  // namespace phdim
