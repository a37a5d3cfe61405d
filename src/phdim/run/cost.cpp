#include "phdim/run/cost.hpp"

#include <algorithm>

#include "phdim/measure/recorder.hpp"
#include "phdim/run/architecture.hpp"

namespace phdim {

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
  const bool solves = std::ranges::any_of(settings.columns(), [](const std::string& name) {
    return name.find("magnitude") != std::string::npos;
  });

  RunCost cost{.parameters = net.parameters(),
               .sketched = plan.weight_columns < net.parameters(),
               .trajectory_bytes = plan.bytes};
  const double data_bytes =
      2.25 * kFloat * static_cast<double>(data.inputs() * (data.train + data.test));
  const double step_bytes =
      kFloat * (4 * parameters + 4 * batch * static_cast<double>(net.activations()));
  // A subset of the losses is also measured in two halves, for its error.
  const bool has_halves = plan.loss_columns < losses;
  const double kept_bytes = keeps("distances") ? (has_halves ? 4 : 2) * square_bytes : 0;
  const double halves_bytes =
      has_halves ? kFloat * iterates * static_cast<double>(plan.loss_columns) : 0;
  const double measure_bytes = square_bytes * (0.5 + (solves ? 2 : 0)) + kept_bytes + halves_bytes;
  cost.memory_bytes = kLibTorchBytes + plan.bytes + data_bytes + step_bytes + measure_bytes;
  cost.disk_bytes = kFloat * parameters + (keeps("trajectory") ? plan.bytes : 0) + kept_bytes;
  cost.flops_per_step = 3 * batch * net.flops();
  cost.recording_flops =
      iterates * (cost.flops_per_step + static_cast<double>(losses) * net.flops());
  cost.measuring_flops =
      1.5 * iterates * iterates * static_cast<double>(plan.weight_columns + plan.loss_columns);
  return cost;
}

}  // namespace phdim
