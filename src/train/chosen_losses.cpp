#include "train/chosen_losses.hpp"

#include "train/evaluator.hpp"

namespace phdim {

void evaluate_choice(const RunSetup& setup, const SampleSet& samples, const LossChoice& choice,
                     Iterates& iterates, std::span<const size_t> wanted, float* rows,
                     const Execution& execution) {
  // Threads share out the iterates where one evaluation is too short to share. Each then holds its
  // own copy of the samples.
  constexpr size_t kFewSamples = 8192;
  const size_t count = choice.samples.size();
  const bool by_iterates = iterates.are_stored() && setup.device.is_cpu() && count <= kFewSamples;
  const size_t lanes = by_iterates ? std::min<size_t>(execution.thread_count(), wanted.size()) : 1;
  const SampleSet chosen = dim(count) == samples.size()
                               ? samples
                               : samples.select(indices_of(choice.samples).to(setup.device));
  const at::Tensor weights = tensor_of(choice.weights);
  const std::string stage = fmt::format("losses of {} samples", count);
  parallel_for(lanes, execution.silent(), "", [&](size_t lane) {
    const Network network = setup.initial_network();
    Evaluator evaluator(network, chosen, execution);
    const size_t first = wanted.size() * lane / lanes;
    const size_t end = wanted.size() * (lane + 1) / lanes;
    for (size_t row = first; row < end; ++row) {
      network.parameters().copy_(iterates.weights(wanted[row]));
      if (row == first) evaluator.specialise();
      const at::Tensor losses = evaluator.losses().cpu().mul_(weights);
      if (!losses.isfinite().all().item<bool>()) throw NotFinite("a loss is not finite");
      std::copy_n(losses.data_ptr<float>(), count, rows + row * count);
      if (lane == 0)
        execution.report(stage, static_cast<double>(row + 1) / static_cast<double>(end));
    }
  });
}

}  // namespace phdim
