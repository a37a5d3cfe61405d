#include "train/protocol.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>

#include "phdim/run/result.hpp"
#include "train/baselines.hpp"
#include "train/checkpoint.hpp"
#include "train/device.hpp"
#include "train/evaluator.hpp"
#include "train/trajectory.hpp"

namespace phdim {
namespace {

// Classification stops at 100% training accuracy, and regression once the training loss changes by
// under 0.5% from one check to the next.
bool has_converged(const Score& score, double loss_before) {
  if (score.accuracy) return *score.accuracy == 1;
  return score.loss == 0 || std::abs(score.loss - loss_before) < 0.005 * loss_before;
}

class Run {
 public:
  Run(const RunSetup& setup, std::string identity, std::filesystem::path result_path,
      const Execution& execution)
      : setup_(setup),
        settings_(setup.settings),
        result_path_(std::move(result_path)),
        execution_(execution),
        network_(setup.initial_network()),
        learner_(network_, settings_),
        checkpoint_(beside_result(result_path_, "checkpoint"), std::move(identity), learner_) {}

  Json carry_out() {
    Sgd sgd(learner_, setup_.train, settings_.batch_size, setup_.stream.split("batches"));
    timed("training", [&] { train(sgd); });
    std::optional<Trajectory> trajectory;
    if (status_ != RunStatus::kDiverged) timed("recording", [&] { trajectory = record(sgd); });
    const std::optional<Json> scores = trajectory ? score() : std::nullopt;
    if (trajectory && scores) {
      result_.update(*scores);
      write_safetensors(beside_result(result_path_, "weights"), network_.contents());
      timed("measuring", [&] {
        result_["measures"] =
            measure_and_keep(trajectory->recording, settings_, result_path_, execution_);
      });
      trajectory.reset();
      if (const auto history = learner_.history()) result_[kHistory] = nlohmann::json(*history);
      if (!settings_.model_measures().empty())
        timed("baselines", [&] { add_model_measures(result_, setup_, network_, execution_); });
    } else {
      status_ = RunStatus::kDiverged;
      result_.update(
          {{"gap", nullptr}, {"reason", "the weights or losses became infinite or NaN"}});
    }
    result_["status"] = name_of(status_);
    add_training_measures(result_, settings_);
    result_["seconds"] = seconds_;
    result_["versions"] = {{"torch", torch_version()},
                           {"device", setup_.device.str()},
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
          indices_of(setup_.stream.split("random labels").permutation(setup_.shape.train))
              .to(setup_.device);
      Sgd random(learner_, {setup_.train.inputs, setup_.train.targets.index_select(0, shuffle)},
                 settings_.batch_size, setup_.stream.split("random batches"));
      converge(random, state_.random_labels);
      if (state_.true_labels.steps == 0) learner_.forget_momentum();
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
    const size_t usual_interval = setup_.shape.classes > 0 ? 10'000 : 2000;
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

  std::optional<Trajectory> record(Sgd& sgd) {
    auto trajectory =
        record_trajectory(setup_, learner_, sgd, state_.true_labels.steps,
                          std::filesystem::absolute(result_path_).parent_path(), execution_);
    if (trajectory && settings_.loss_tolerance > 0) {
      result_.update({{"losses_used", trajectory->recording.loss_columns},
                      {"loss_choice_error", or_null(trajectory->choice_error)}});
    }
    return trajectory;
  }

  // None if a loss is not finite.
  std::optional<Json> score() {
    const Score train = Evaluator(network_, setup_.train, execution_).score();
    const Score test = Evaluator(network_, setup_.test, execution_).score();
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

  const RunSetup& setup_;
  const RunSettings& settings_;
  std::filesystem::path result_path_;
  const Execution& execution_;
  Network network_;
  Learner learner_;
  TrainingCheckpoint checkpoint_;
  TrainingState state_;
  RunStatus status_ = RunStatus::kOk;
  Json result_;
  Json seconds_;
};

}  // namespace

Json train_and_measure(const Json& settings, Dataset dataset,
                       const std::filesystem::path& result_path, const Execution& execution) {
  std::string identity = without_readout(settings).dump() + dataset.fingerprint;
  const RunSetup setup(settings, std::move(dataset));
  return Run(setup, std::move(identity), result_path, execution).carry_out();
}

}  // namespace phdim
