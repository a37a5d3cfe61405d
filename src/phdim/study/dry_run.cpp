#include "phdim/study/dry_run.hpp"

#include <fmt/format.h>

#include "phdim/core/text.hpp"
#include "phdim/study/plan.hpp"

namespace phdim {
namespace {

constexpr double kUsualTolerance = 0.01;

double recording_flops(RunSettings run, const DataShape& shape, double loss_tolerance) {
  run.loss_tolerance = loss_tolerance;
  const RunCost cost = RunCost::estimate(run, shape);
  return cost.recording_flops + cost.measuring_flops;
}

std::string work(double flops) {
  constexpr double kCoreRate = 1e11;
  return fmt::format("{:.2g} operations ({})", flops, format_duration(flops / kCoreRate));
}

// What loss_tolerance saves or would save, if anything.
std::string saving_text(const Json& costs) {
  const double every = costs["recording_flops_every_loss"];
  const double chosen = costs["recording_flops_chosen_losses"];
  if (chosen >= every) return "";
  if (costs["recording_flops"] == every)
    return fmt::format("           {} with loss_tolerance = {}, if {} losses suffice\n",
                       work(chosen), kUsualTolerance, kUsualLosses);
  return fmt::format("           if {} losses suffice; {} with every loss\n", kUsualLosses,
                     work(every));
}

}  // namespace

Json dry_run(const Spec& spec) {
  const std::vector<Json> runs = spec.expand();
  Json costs{{"format", 1}, {"name", spec.name}, {"runs", runs.size()}};
  std::string unknown = spec.command.empty() ? "" : "the cost of your own trainer is not known";
  RunCost total;
  double most_training = 0;
  double memory_on_gpu = 0;
  double with_every_loss = 0;
  double with_chosen_losses = 0;
  size_t sketched = 0;
  for (size_t index = 0; index < runs.size() && unknown.empty(); ++index) {
    const RunSettings run = RunSettings::from_json(runs[index]);
    const auto shape = official_shape(run);
    if (!shape) {
      unknown = "the size of your own data is not known without reading it";
      break;
    }
    const RunCost cost = cost_of(spec, runs[index], *shape);
    total.parameters = std::max(total.parameters, cost.parameters);
    const double memory = cost.memory_bytes + (asks_for_gpu(spec, run) ? kCudaHostBytes : 0);
    total.memory_bytes = std::max(total.memory_bytes, memory);
    memory_on_gpu = std::max(memory_on_gpu, cost.memory_bytes + kCudaHostBytes);
    total.trajectory_bytes = std::max(total.trajectory_bytes, cost.trajectory_bytes);
    total.disk_bytes += cost.disk_bytes;
    total.recording_flops += cost.recording_flops + cost.measuring_flops;
    with_every_loss += recording_flops(run, *shape, 0);
    with_chosen_losses += recording_flops(run, *shape, kUsualTolerance);
    total.flops_per_step += cost.flops_per_step * (run.init == "adversarial" ? 2 : 1);
    most_training += cost.flops_per_step * static_cast<double>(run.max_steps) *
                     (run.init == "adversarial" ? 2 : 1);
    sketched += cost.sketched ? 1 : 0;
  }
  const Json figures{{"parameters", total.parameters},
                     {"memory_bytes", total.memory_bytes},
                     {"memory_bytes_with_cuda", memory_on_gpu},
                     {"trajectory_bytes", total.trajectory_bytes},
                     {"disk_bytes", total.disk_bytes},
                     {"recording_flops", total.recording_flops},
                     {"recording_flops_every_loss", with_every_loss},
                     {"recording_flops_chosen_losses", with_chosen_losses},
                     {"training_flops_per_step", total.flops_per_step},
                     {"training_flops_at_most", most_training},
                     {"sketched_runs", sketched}};
  for (const auto& item : figures.items())
    costs[item.key()] = unknown.empty() ? item.value() : Json();
  if (!unknown.empty()) costs["reason"] = unknown;
  return costs;
}

std::string dry_run_text(const Json& costs) {
  const std::string head =
      fmt::format("{}: {}", plain_text(costs["name"]), count_of(costs["runs"], "run"));
  if (costs.contains("reason")) return fmt::format("{}; {}.\n", head, plain_text(costs["reason"]));
  return fmt::format(
      "{}, of up to {} parameters\n"
      "memory     {} for the largest run; its trajectory, {}, can go to a scratch file\n"
      "           {} of the host's if it runs on a GPU\n"
      "disk       {}\n"
      "recording  {}, with measuring\n{}"
      "training   {} for each 10,000 steps of every run\n"
      "           {} if every run reaches max_steps\n"
      "{}Times are for one core that does 100 GFLOP/s.\n",
      head, costs["parameters"].get<size_t>(), format_bytes(costs["memory_bytes"]),
      format_bytes(costs["trajectory_bytes"]), format_bytes(costs["memory_bytes_with_cuda"]),
      format_bytes(costs["disk_bytes"]), work(costs["recording_flops"]), saving_text(costs),
      work(1e4 * costs["training_flops_per_step"].get<double>()),
      work(costs["training_flops_at_most"]),
      costs["sketched_runs"] > 0 ? count_of(costs["sketched_runs"], "run") +
                                       " would exceed memory_budget, and be sketched.\n"
                                 : "");
}

}  // namespace phdim
