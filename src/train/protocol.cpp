#include "train/protocol.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <cstdlib>

#include "phdim/core/text.hpp"
#include "phdim/run/result.hpp"
#include "phdim/run/streams.hpp"
#include "train/checkpoint.hpp"
#include "train/device.hpp"
#include "train/trajectory.hpp"

namespace phdim {
namespace {

// Gives a share of the samples another class, chosen at random.
void add_label_noise(std::vector<float>& labels, double share, size_t classes, Random stream) {
  for (const uint32_t sample :
       stream.subset(labels.size(), std::llround(share * static_cast<double>(labels.size())))) {
    labels[sample] = static_cast<float>(
        (static_cast<size_t>(labels[sample]) + 1 + stream.below(classes - 1)) % classes);
  }
}

SampleSet on_device(Split split, const DataShape& shape, bool as_images, at::Device device) {
  const at::Tensor inputs = tensor_of(std::move(split.inputs));
  return {
      (as_images ? inputs.view({-1, dim(shape.height), dim(shape.width), dim(shape.channels)})
                 : inputs.view({-1, dim(shape.inputs())}))
          .to(device),
      tensor_of(std::move(split.targets)).to(device, shape.classes > 0 ? at::kLong : at::kFloat)};
}

// Classification stops at 100% training accuracy, and regression once the training loss changes by
// under 0.5% from one check to the next.
bool has_converged(const Score& score, double loss_before) {
  if (score.accuracy) return *score.accuracy == 1;
  return score.loss == 0 || std::abs(score.loss - loss_before) < 0.005 * loss_before;
}

class Run {
 public:
  Run(const Json& settings, Dataset dataset, std::filesystem::path result_path,
      const Execution& execution)
      : settings_(RunSettings::from_json(settings)),
        shape_(dataset.shape),
        result_path_(std::move(result_path)),
        execution_(execution),
        stream_(run_stream(settings)),
        device_(prepare_device(settings_)),
        network_(Architecture::make(settings_, shape_), stream_.split("weights"), device_),
        checkpoint_(beside_result(result_path_, "checkpoint"),
                    without_readout(settings).dump() + dataset.fingerprint, network_) {
    add_label_noise(dataset.train.targets, settings_.label_noise, shape_.classes,
                    stream_.split("label noise"));
    const bool as_images = !network_.architecture().fully_connected();
    train_ = on_device(std::move(dataset.train), shape_, as_images, device_);
    test_ = on_device(std::move(dataset.test), shape_, as_images, device_);
  }

  Json carry_out() {
    Sgd sgd(network_, train_, settings_, stream_.split("batches"));
    timed("training", [&] { train(sgd); });
    std::optional<Recorder> recorder;
    if (status_ != RunStatus::kDiverged) timed("recording", [&] { recorder = record(sgd); });
    const std::optional<Json> scores = recorder ? score() : std::nullopt;
    if (recorder && scores) {
      result_.update(*scores);
      network_.save(beside_result(result_path_, "weights"));
      timed("measuring", [&] {
        result_["measures"] =
            measure_and_keep(recorder->recording(), settings_, result_path_, execution_);
      });
    } else {
      status_ = RunStatus::kDiverged;
      result_.update(
          {{"gap", nullptr}, {"reason", "the weights or losses became infinite or NaN"}});
    }
    result_["status"] = name_of(status_);
    result_["measures"]["lr_batch_ratio"] =
        settings_.learning_rate / static_cast<double>(settings_.batch_size);
    result_["seconds"] = seconds_;
    result_["versions"] = {{"torch", torch_version()},
                           {"device", device_.str()},
                           {"cudnn_deterministic", cudnn_is_deterministic()}};
    checkpoint_.remove();
    return result_;
  }

 private:
  void timed(const std::string& stage, const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds_[stage] =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  void train(Sgd& sgd) {
    state_ = checkpoint_.resume();
    const bool adversarial = settings_.init == "adversarial";
    if (adversarial) {  // Liu et al. 2020
      const at::Tensor shuffle =
          indices_of(stream_.split("random labels").permutation(shape_.train)).to(device_);
      Sgd random(network_, {train_.inputs, train_.targets.index_select(0, shuffle)}, settings_,
                 stream_.split("random batches"));
      converge(random, state_.random_labels);
    }
    converge(sgd, state_.true_labels);
    status_ = state_.true_labels.status.value_or(RunStatus::kMaxSteps);
    // A start that never fitted its random labels is a stopping rule that never held.
    if (status_ == RunStatus::kOk && state_.random_labels.status == RunStatus::kMaxSteps)
      status_ = RunStatus::kMaxSteps;
    result_["steps"] = state_.true_labels.steps;
    if (adversarial)
      result_.update({{"random_labels_fitted", state_.random_labels.status == RunStatus::kOk},
                      {"random_label_steps", state_.random_labels.steps}});
  }

  void converge(Sgd& sgd, Convergence& progress) {
    const size_t usual_interval = shape_.classes > 0 ? 10'000 : 2000;
    const size_t check_every = settings_.check_every > 0 ? settings_.check_every : usual_interval;
    Evaluator evaluator(network_, sgd.samples(), execution_);
    while (!progress.status && progress.steps < settings_.max_steps) {
      sgd.take_step(progress.steps);
      ++progress.steps;
      if (progress.steps % check_every == 0) {
        const Score score = evaluator.score();
        fmt::print(stderr, "step {}: training loss {:.6g}{}\n", progress.steps, score.loss,
                   score.accuracy ? fmt::format(", accuracy {:.4f}", *score.accuracy) : "");
        if (has_converged(score, progress.checked_loss)) progress.status = RunStatus::kOk;
        progress.checked_loss = score.loss;
        if (!std::isfinite(score.loss)) progress = {progress.steps, -1, RunStatus::kDiverged};
      }
      if (progress.steps % 100 == 0 && !std::isfinite(network_.parameters().sum().item<double>()))
        progress.status = RunStatus::kDiverged;
      checkpoint_.save_if_due(state_);
    }
    if (!progress.status) progress.status = RunStatus::kMaxSteps;
  }

  std::optional<Recorder> record(Sgd& sgd) {
    const size_t losses = recorded_losses(settings_, shape_);
    const auto subset = [&] {
      return train_.select(
          indices_of(Random(0).split("loss samples").subset(shape_.train, losses)).to(device_));
    };
    Evaluator evaluator(network_, losses < shape_.train ? subset() : train_, execution_);
    RecorderOptions options{settings_.iterates, settings_.memory_budget, shape_.train};
    options.vouches_for_steps = true;
    if (const char* room = std::getenv("PHDIM_TRAJECTORY_MEMORY"))
      options.resident_bytes = parse_bytes(room);
    const char* scratch = std::getenv("PHDIM_SCRATCH");
    options.scratch_folder =
        scratch != nullptr ? scratch : std::filesystem::absolute(result_path_).parent_path();
    Recorder recorder(options, execution_);
    constexpr size_t kBlockValues = size_t{1} << 25;
    const size_t block =
        device_.is_cpu() ? 1
                         : divide_up(kBlockValues, network_.architecture().parameters() + losses);
    if (!record_trajectory(network_, sgd, evaluator, state_.true_labels.steps, settings_.iterates,
                           block, recorder, execution_))
      return std::nullopt;
    return recorder;
  }

  // None if a loss is not finite.
  std::optional<Json> score() {
    const Score train = Evaluator(network_, train_, execution_).score();
    const Score test = Evaluator(network_, test_, execution_).score();
    const double loss_gap = std::abs(train.loss - test.loss);
    if (!std::isfinite(loss_gap)) return std::nullopt;
    Json scores(
        {{"train_loss", train.loss},
         {"test_loss", test.loss},
         {"train_accuracy", or_null(train.accuracy)},
         {"test_accuracy", or_null(test.accuracy)},
         {"gap",
          train.accuracy && test.accuracy ? std::abs(*train.accuracy - *test.accuracy) : loss_gap},
         {"loss_gap", loss_gap}});
    if (!train.accuracy) scores["accuracy_reason"] = "a regression has no accuracy";
    return scores;
  }

  RunSettings settings_;
  DataShape shape_;
  std::filesystem::path result_path_;
  const Execution& execution_;
  Random stream_;
  at::Device device_;
  Network network_;
  TrainingCheckpoint checkpoint_;
  SampleSet train_;
  SampleSet test_;
  TrainingState state_;
  RunStatus status_ = RunStatus::kOk;
  Json result_;
  Json seconds_;
};

}  // namespace

Json train_and_measure(const Json& settings, Dataset dataset,
                       const std::filesystem::path& result_path, const Execution& execution) {
  return Run(settings, std::move(dataset), result_path, execution).carry_out();
}

}  // namespace phdim
