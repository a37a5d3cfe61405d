#include "train/evaluator.hpp"

#include <ATen/Parallel.h>
#include <ATen/core/grad_mode.h>
#include <ATen/ops/empty.h>
#include <omp.h>

#include <algorithm>

namespace phdim {
namespace {

// LibTorch's results depend on its number of threads, so each chunk gets exactly one.
class OneThread {
 public:
  OneThread() : before_(at::get_num_threads()) { omp_set_num_threads(1); }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { omp_set_num_threads(before_); }

 private:
  int before_;
};

}  // namespace

Evaluator::Evaluator(const Network& network, SampleSet samples, const Execution& execution)
    : network_(network),
      samples_(std::move(samples)),
      execution_(execution.silent()),
      outputs_(at::empty({samples_.size(), dim(network.architecture().layers.back().outputs)},
                         samples_.inputs.options())) {
  if (!outputs_.is_cpu()) execution_.threads = 1;
}

void Evaluator::specialise() {
  if (!outputs_.is_cpu() || !network_.architecture().fully_connected()) return;
  fcn_.emplace(network_.architecture(),
               std::span<const float>(samples_.inputs.data_ptr<float>(), samples_.inputs.numel()),
               network_.parameters().data_ptr<float>());
}

at::Tensor Evaluator::losses(const std::function<void()>& next) {
  // A chunk's activations stay in a core's cache, or fill a gigabyte of a GPU.
  const size_t room = outputs_.is_cpu() ? 1 << 20 : 1 << 28;
  const size_t chunk =
      fcn_ ? 8192 : std::max<size_t>(room / network_.architecture().activations() / 16, 1) * 16;
  // Beside other work a step gets one thread, which must be all that it would have had.
  const bool overlap = fcn_ && at::get_num_threads() == 1;
  if (fcn_)
    fcn_->compute(
        network_.parameters().data_ptr<float>(), outputs_.data_ptr<float>(), execution_,
        overlap ? next : [] {});
  at::Tensor losses = at::empty({samples_.size()}, outputs_.options());
  parallel_for(divide_up(samples_.size(), chunk), execution_, "", [&](size_t index) {
    const OneThread one_thread;
    const at::NoGradGuard no_gradients;
    const SampleSet batch = samples_.slice(dim(index * chunk), dim(chunk));
    const at::Tensor outputs = outputs_.narrow(0, dim(index * chunk), batch.size());
    if (!fcn_) outputs.copy_(network_.forward(batch.network_inputs()));
    losses.narrow(0, dim(index * chunk), batch.size()).copy_(sample_losses(outputs, batch.targets));
  });
  if (!overlap) next();
  return losses;
}

Score Evaluator::score() {
  Score score{losses().to(at::kDouble).mean().item<double>(), std::nullopt};
  if (!samples_.targets.is_floating_point()) {
    score.accuracy = outputs_.argmax(1).eq(samples_.targets).sum().item<double>() /
                     static_cast<double>(samples_.size());
  }
  return score;
}

}  // namespace phdim
