#include "train/checkpoint.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "phdim/io/number.hpp"
#include "phdim/io/safetensors.hpp"

namespace phdim {

void to_json(nlohmann::json& json, const Convergence& progress) {
  json = {{"steps", progress.steps},
          {"checked_loss", progress.checked_loss},
          {"status", progress.status ? name_of(*progress.status) : ""}};
}

void from_json(const nlohmann::json& json, Convergence& progress) {
  progress = {json.at("steps"), json.at("checked_loss")};
  const std::string status = json.at("status");
  if (!status.empty()) progress.status = run_status_named(status);
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingState, random_labels, true_labels)

TrainingCheckpoint::TrainingCheckpoint(std::filesystem::path path, std::string identity,
                                       Learner& learner)
    : path_(std::move(path)), identity_(std::move(identity)), learner_(learner) {
  if (const char* seconds = std::getenv("PHDIM_CHECKPOINT_SECONDS"))
    interval_ = std::chrono::duration<double>(parse_number(seconds).value_or(interval_.count()));
}

TrainingState TrainingCheckpoint::resume() {
  if (!std::filesystem::exists(path_)) return {};
  try {
    const Safetensors file = parse_safetensors(read_file(path_));
    if (file.metadata.at("identity") != identity_) return {};
    TrainingState state = nlohmann::json::parse(file.metadata.at("state"));
    learner_.load(file);
    fmt::print(stderr, "going on from step {}\n",
               state.random_labels.steps + state.true_labels.steps);
    return state;
  } catch (const std::exception& error) {
    fmt::print(stderr, "starting anew, since the checkpoint is damaged: {}\n", error.what());
    return {};
  }
}

void TrainingCheckpoint::save_if_due(const TrainingState& state) {
  if (std::chrono::steady_clock::now() - saved_ < interval_) return;
  try {
    Safetensors file = learner_.contents();
    file.metadata["identity"] = identity_;
    file.metadata["state"] = nlohmann::json(state).dump();
    write_safetensors(path_, file);
  } catch (const std::system_error& error) {  // a disk may be full only for a while
    fmt::print(stderr, "going on without a checkpoint: {}\n", error.what());
  }
  saved_ = std::chrono::steady_clock::now();
}

}  // namespace phdim
