#pragma once

#include <optional>

#include "phdim/core/run_status.hpp"
#include "phdim/study/stamp.hpp"

namespace phdim {

// One run's result, as runs/<id>.json keeps it. The objects hold what the trainer chose to name.
struct RunRecord {
  std::string id;
  Json settings;
  RunStatus status = RunStatus::kOk;
  std::optional<double> gap;
  Json measures = Json::object();
  Json versions = Json::object();
  Stamp stamp;
  Json columns = Json::object();  // all else, such as train_loss and reason

  // From what a trainer wrote. Refuses a result that breaks the contract.
  static RunRecord of_result(std::string id, Json settings, const Json& result);
  static RunRecord of_failure(std::string id, Json settings, const std::string& reason);

  // Refuses a document that is no record.
  static RunRecord from_json(const Json& stored);
  [[nodiscard]] Json to_json() const;

  [[nodiscard]] std::string reason() const;
  // Whether the run ended, with or without diverging.
  [[nodiscard]] bool is_finished() const { return status != RunStatus::kFailed; }
  // Whether it also has all that `wanted` settings measure and keep.
  [[nodiscard]] bool satisfies(const Json& wanted) const;
  // Two parts of that, which the stored weights cannot supply. "model" asks for no history.
  [[nodiscard]] bool has_trajectory_for(const Json& wanted) const;
  [[nodiscard]] bool has_history_for(const Json& wanted) const;
};

}  // namespace phdim
