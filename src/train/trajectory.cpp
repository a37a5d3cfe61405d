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
  const auto store = [&] {
    const at::Tensor host_weights = to_host(std::exchange(weights, {}));
    const at::Tensor host_losses = to_host(std::exchange(losses, {}));
    for (int64_t row = 0; row < host_weights.size(0); ++row)
      recorder.add(std::vector{row_of(host_weights[row])}, row_of(host_losses[row]));
  };
  try {
    sgd.take_step(first);
    evaluator.specialise();
    for (size_t done = 1; done <= iterates; ++done) {
      at::Tensor snapshot;
      at::Tensor own_losses = evaluator.losses([&] {
        if (weights.size() == block) store();
        snapshot = network.parameters().clone();
        if (done < iterates) sgd.take_step(first + done);
      });
      weights.push_back(std::move(snapshot));
      losses.push_back(std::move(own_losses));
      execution.report("recording", static_cast<double>(done) / static_cast<double>(iterates));
    }
    store();
  } catch (const NotFinite&) {
    return false;
  }
  return true;
}

}  // namespace phdim
