#include "phdim/study/record.hpp"

#include <algorithm>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/run/result.hpp"
#include "phdim/study/plan.hpp"

namespace phdim {
namespace {

// The part that a trainer's result and a stored record have in common.
RunRecord read_outcome(const Json& document) {
  RunRecord record;
  if (document.contains("status")) record.status = run_status_named(plain_text(document["status"]));
  if (document.value("gap", Json()).is_number()) record.gap = document["gap"].get<double>();
  record.measures = document.value("measures", Json::object());
  record.versions = document.value("versions", Json::object());
  if (!record.measures.is_object() || !record.versions.is_object())
    refuse(R"(the result's "measures" and "versions" must be objects)");
  static const std::set<std::string> known{"format", "id",       "settings", "status",
                                           "gap",    "measures", "versions"};
  for (const auto& item : document.items()) {
    if (!known.contains(item.key())) record.columns[item.key()] = item.value();
  }
  return record;
}

// Version 0.1 stored the trainer's last line of output after its exit status. It may hold a secret.
std::string without_output(const std::string& reason) {
  const bool tells_exit =
      reason.starts_with("the trainer ended with ") || reason.starts_with("the trainer was killed");
  return tells_exit ? reason.substr(0, reason.find(": ")) : reason;
}

bool covers(const std::vector<std::string>& had, const std::vector<std::string>& wanted) {
  return std::ranges::all_of(
      wanted, [&](const std::string& name) { return std::ranges::count(had, name) > 0; });
}

}  // namespace

RunRecord RunRecord::of_result(std::string id, Json settings, const Json& result) {
  if (!result.is_object())
    refuse(R"(the result is {}, expected {{"status", "gap", "measures"}})",
           printable(result.dump()));
  RunRecord record = read_outcome(result);
  record.id = std::move(id);
  record.settings = std::move(settings);
  if (!record.gap && (record.status == RunStatus::kOk || record.status == RunStatus::kMaxSteps)) {
    if (!result.contains("gap") || !result["gap"].is_null())
      refuse(R"(the result has no number under "gap")");
    record.status = RunStatus::kDiverged;
    record.columns["reason"] = "the gap is null or NaN";
  }
  for (const char* of_the_stamp : {"program", "files", "kept_for"})
    record.versions.erase(of_the_stamp);
  record.versions["phdim"] = PHDIM_VERSION;
  return record;
}

RunRecord RunRecord::of_failure(std::string id, Json settings, const std::string& reason) {
  return {.id = std::move(id),
          .settings = std::move(settings),
          .status = RunStatus::kFailed,
          .versions = {{"phdim", PHDIM_VERSION}},
          .columns = {{"reason", reason}}};
}

RunRecord RunRecord::from_json(const Json& stored) {
  const bool whole = std::ranges::all_of(std::array{"id", "settings", "status", "gap", "measures"},
                                         [&](const char* key) { return stored.contains(key); });
  if (!whole || !stored["settings"].is_object()) refuse("this is not a run's record");
  RunRecord record = read_outcome(stored);
  record.id = plain_text(stored["id"]);
  record.settings = stored["settings"];
  record.stamp = Stamp::from_json(record.versions);
  if (!record.is_finished()) record.columns["reason"] = without_output(record.reason());
  return record;
}

Json RunRecord::to_json() const {
  Json stored{{"format", kFolderFormat}, {"id", id},
              {"settings", settings},    {"status", name_of(status)},
              {"gap", or_null(gap)},     {"measures", measures},
              {"versions", versions}};
  stored["versions"].update(stamp.to_json());
  stored.update(columns);
  return stored;
}

std::string RunRecord::reason() const {
  return plain_text(columns.value("reason", Json("no reason was given")));
}

bool RunRecord::has_trajectory_for(const Json& wanted) const {
  const RunSettings had = readout_settings(settings);
  const RunSettings asked = readout_settings(wanted);
  return covers(had.trajectory_measures(), asked.trajectory_measures()) &&
         covers(had.keep, asked.keep);
}

bool RunRecord::has_history_for(const Json& wanted) const {
  return columns.contains(kHistory) || !names_history(readout_settings(wanted).measures);
}

bool RunRecord::satisfies(const Json& wanted) const {
  if (!is_finished()) return false;
  if (status == RunStatus::kDiverged) return true;
  const auto baselines = [](const Json& of) {
    return names_where(readout_settings(of).columns(), &Measure::is_baseline);
  };
  return has_trajectory_for(wanted) && has_history_for(wanted) &&
         covers(baselines(settings), baselines(wanted));
}

}  // namespace phdim
