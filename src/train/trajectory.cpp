#include "train/trajectory.hpp"

#include <ATen/ops/stack.h>

#include <cstdlib>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/measure/enough_losses.hpp"
#include "phdim/measure/recorder.hpp"
#include "train/chosen_losses.hpp"
#include "train/evaluator.hpp"

namespace phdim {
namespace {

RecorderOptions recorder_options(const RunSetup& setup, const std::filesystem::path& folder) {
  RecorderOptions options{setup.settings.iterates, setup.settings.memory_budget, setup.shape.train};
  options.vouches_for_steps = true;
  if (const char* room = std::getenv("PHDIM_TRAJECTORY_MEMORY"))
    options.resident_bytes = parse_bytes(room);
  const char* scratch = std::getenv("PHDIM_SCRATCH");
  options.scratch_folder = scratch != nullptr ? scratch : folder;
  return options;
}

SampleSet loss_samples(const RunSetup& setup) {
  const size_t count = recorded_losses(setup.settings, setup.shape);
  if (count == setup.shape.train) return setup.train;
  const auto rows = Random(0).split("loss samples").subset(setup.shape.train, count);
  return setup.train.select(indices_of(rows).to(setup.device));
}

at::Tensor on_host(const Tensors& rows) {
  return (rows.size() == 1 ? rows.front().unsqueeze(0) : at::stack(rows)).cpu();
}

struct Walk {
  const RunSetup& setup;
  Learner& learner;
  Sgd& sgd;
  size_t first;
  const Execution& execution;
  RecorderOptions options;
  SampleSet samples = loss_samples(setup);

  // Without an evaluator, of the weights alone.
  Recording record(const RecorderOptions& given, Evaluator* evaluator) {
    // So many values gather on a GPU before they are copied to the host together.
    constexpr size_t kBlockValues = size_t{1} << 25;
    const size_t row_values = setup.architecture.parameters() + samples.size();
    const size_t block = setup.device.is_cpu() ? 1 : divide_up(kBlockValues, row_values);
    Recorder recorder(given, execution);
    Tensors weights;
    Tensors losses;
    const auto store = [&] {
      const at::Tensor host_weights = on_host(std::exchange(weights, {}));
      const at::Tensor host_losses =
          losses.empty() ? at::Tensor() : on_host(std::exchange(losses, {}));
      for (int64_t row = 0; row < host_weights.size(0); ++row) {
        recorder.add(std::vector{row_of(host_weights[row])},
                     host_losses.defined() ? row_of(host_losses[row]) : MatrixView());
      }
    };
    sgd.take_step(first);
    if (evaluator != nullptr) evaluator->specialise();
    for (size_t done = 1; done <= given.iterates; ++done) {
      const auto go_on = [&] {
        if (weights.size() == block) store();
        weights.push_back(learner.network().parameters().clone());
        if (done < given.iterates) sgd.take_step(first + done);
      };
      if (evaluator != nullptr)
        losses.push_back(evaluator->losses(go_on));
      else
        go_on();
      execution.report("recording",
                       static_cast<double>(done) / static_cast<double>(given.iterates));
    }
    store();
    return recorder.recording();
  }

  Trajectory with_every_loss() {
    Evaluator evaluator(learner.network(), samples, execution);
    return {record(options, &evaluator)};
  }

  Trajectory with_enough_losses(LossTolerance tolerance) {
    // The weights get the room that they would have beside every loss, so no sketch changes.
    const size_t parameters = setup.architecture.parameters();
    const auto plan =
        RecordingPlan::make(parameters, tolerance.samples, options.iterates, options.memory_budget);
    const auto column_bytes = static_cast<double>(sizeof(float) * options.iterates);
    RecorderOptions of_weights = options;
    of_weights.memory_budget = column_bytes * static_cast<double>(plan.weight_columns + 1);
    const double columns_left =
        options.memory_budget / column_bytes - static_cast<double>(plan.weight_columns);
    tolerance.room = static_cast<size_t>(
        std::max(columns_left, static_cast<double>(plan.loss_slots * plan.loss_columns)));

    std::unique_ptr<Iterates> iterates;
    if (plan.weight_columns < parameters)
      iterates = std::make_unique<ReplayedIterates>(learner, sgd, first);
    Trajectory trajectory{record(of_weights, nullptr)};
    if (!iterates) iterates = std::make_unique<StoredIterates>(trajectory.recording.weights);
    const auto evaluate = [&](const LossChoice& choice, std::span<const size_t> wanted) {
      const size_t count = choice.samples.size();
      const auto rows = options.allocate(wanted.size() * count, plan.bytes);
      evaluate_choice(setup, samples, choice, *iterates, wanted, rows.get(), execution);
      return MatrixView::row_major(rows.get(), ElementType::kFloat32, wanted.size(), count, rows);
    };
    trajectory.choice_error = add_enough_losses(trajectory.recording, tolerance, evaluate,
                                                setup.stream.split("loss choice"), execution);
    return trajectory;
  }
};

}  // namespace

std::optional<Trajectory> record_trajectory(const RunSetup& setup, Learner& learner, Sgd& sgd,
                                            size_t first, const std::filesystem::path& folder,
                                            const Execution& execution) {
  Walk walk{setup, learner, sgd, first, execution, recorder_options(setup, folder)};
  const LossTolerance tolerance{setup.settings.loss_tolerance,
                                static_cast<size_t>(walk.samples.size())};
  try {
    return tolerance.can_save(setup.settings.iterates) ? walk.with_enough_losses(tolerance)
                                                       : walk.with_every_loss();
  } catch (const NotFinite&) {
    return std::nullopt;
  }
}

}  // namespace phdim
