#include "train/trajectory.hpp"

#include <ATen/ops/stack.h>

#include "phdim/core/error.hpp"

namespace phdim {

bool record_trajectory(const Network& network, Sgd& sgd, Evaluator& evaluator, size_t first,
                       size_t iterates, size_t block, Recorder& recorder,
                       const Execution& execution) {
  std::vector<at::Tensor> weights;
  std::vector<at::Tensor> losses;
  const auto to_host = [](const std::vector<at::Tensor>& rows) {
    return (rows.size() == 1 ? rows.front().unsqueeze(0) : at::stack(rows)).cpu();
  };
  for (size_t iterate = 0; iterate < iterates; ++iterate) {
    sgd.take_step(first + iterate);
    if (iterate == 0) evaluator.specialise();
    weights.push_back(block == 1 ? network.parameters() : network.parameters().clone());
    losses.push_back(evaluator.losses());
    if (weights.size() < block && iterate + 1 < iterates) continue;

    const at::Tensor host_weights = to_host(std::exchange(weights, {}));
    const at::Tensor host_losses = to_host(std::exchange(losses, {}));
    try {
      for (int64_t row = 0; row < host_weights.size(0); ++row)
        recorder.add(std::vector{row_of(host_weights[row])}, row_of(host_losses[row]));
    } catch (const InputError&) {
      return false;
    }
    execution.report("recording", static_cast<double>(iterate + 1) / static_cast<double>(iterates));
  }
  return true;
}

}  // namespace phdim
