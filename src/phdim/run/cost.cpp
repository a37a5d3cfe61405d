#include "phdim/run/cost.hpp"

#include <algorithm>
#include <set>

#include "phdim/measure/enough_losses.hpp"
#include "phdim/measure/recorder.hpp"
#include "phdim/model/noise.hpp"
#include "phdim/model/subset.hpp"
#include "phdim/run/architecture.hpp"

namespace phdim {
namespace {

// About how many samples go through the network for all measures of one need. A gradient counts as
// three forward passes, and a Hessian product as nine.
double samples_forward(Need need, const DataShape& data, size_t weights) {
  const auto rounds = static_cast<double>(cheap_rounds(weights));
  const auto subset = static_cast<double>(std::min(kUsualSubset, data.train));
  if (need == Need::kOutputs) return static_cast<double>(data.train) + (1 + rounds) * subset;
  // The draws are as many for any subset.
  if (need == Need::kNoise) return 120'000 + 32'000 * rounds;
  if (need == Need::kGradients) return 3 * 25 * subset;
  return need == Need::kHessianProducts ? 9 * 20 * subset : 0;
}

}  // namespace

RunCost RunCost::estimate(const RunSettings& settings, const DataShape& data) {
  constexpr double kLibTorchBytes = 300e6;
  constexpr double kFloat = sizeof(float);
  const Architecture net = Architecture::make(settings, data);
  const size_t losses = recorded_losses(settings, data);
  const auto plan =
      RecordingPlan::make(net.parameters(), losses, settings.iterates, settings.memory_budget);
  const auto parameters = static_cast<double>(net.parameters());
  const auto iterates = static_cast<double>(settings.iterates);
  const auto batch = static_cast<double>(std::min(settings.batch_size, data.train));
  const double square_bytes = kFloat * iterates * iterates;
  const auto keeps = [&](std::string_view what) {
    return std::ranges::count(settings.keep, what) > 0;
  };
  std::set<Need> needs;
  for (const MeasureColumn& column : settings.columns()) needs.insert(column.measure->need);
  const bool solves = needs.contains(Need::kLinearSystem);

  RunCost cost{.parameters = net.parameters(),
               .sketched = plan.weight_columns < net.parameters(),
               .trajectory_bytes = plan.bytes};
  const double data_bytes =
      2.25 * kFloat * static_cast<double>(data.inputs() * (data.train + data.test));
  // The measures of a model hold more vectors than a step does, and second derivatives.
  const bool examines = !settings.model_measures().empty();
  const double vectors = examines ? 16 : 8;
  const double batches = std::max(4 * batch, examines ? 8.0 * net.examples_at_once() : 0);
  const double step_bytes =
      kFloat * (vectors * parameters + batches * static_cast<double>(net.activations()));
  // A subset of the losses is also measured in halves, for its error.
  const bool chooses = LossTolerance{settings.loss_tolerance, losses}.can_save(settings.iterates);
  const bool has_halves = plan.loss_columns < losses;
  const double squares = 2 + (has_halves || chooses ? kLossHalves : 0);
  const double kept_bytes = keeps("distances") ? squares * square_bytes : 0;
  const double halves_bytes =
      has_halves ? kFloat * iterates * static_cast<double>(plan.loss_columns) : 0;
  const double measure_bytes = square_bytes * (0.5 + (solves ? 2 : 0)) + kept_bytes + halves_bytes;
  cost.memory_bytes = kLibTorchBytes + plan.bytes + data_bytes + step_bytes + measure_bytes;
  cost.disk_bytes = kFloat * parameters + (keeps("trajectory") ? plan.bytes : 0) + kept_bytes;
  cost.flops_per_step = 3 * batch * net.flops();
  const size_t chosen = LossTolerance::kFirstSamples + kUsualLosses;  // in two rounds
  const size_t evaluations =
      chooses ? LossTolerance::kPilotIterates * losses + settings.iterates * chosen
              : settings.iterates * losses;
  cost.recording_flops =
      iterates * cost.flops_per_step + static_cast<double>(evaluations) * net.flops();
  // The halves add one and a half times a choice's columns.
  const size_t loss_columns = chooses ? 5 * chosen / 2 : plan.loss_columns;
  cost.measuring_flops =
      1.5 * iterates * iterates * static_cast<double>(plan.weight_columns + loss_columns);
  for (const Need need : needs)
    cost.measuring_flops += samples_forward(need, data, net.parameters()) * net.flops();
  return cost;
}

}  // namespace phdim
