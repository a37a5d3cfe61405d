#include "phdim/study/attempt.hpp"

#include <fcntl.h>

#include <algorithm>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/recording_file.hpp"
#include "phdim/run/result.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// What a trainer may leave beside its result, and the ending that each gets under runs/.
constexpr std::array<std::pair<const char*, const char*>, 3> kKeptFiles{
    {{"weights", ".safetensors"},
     {"distances", ".distances.safetensors"},
     {"trajectory", ".trajectory.safetensors"}}};

std::string last_line(const fs::path& log) {
  const Bytes bytes = read_file(log);
  const std::string_view text = trim(bytes.view);
  return printable(text.substr(text.find_last_of("\r\n") + 1), 300);
}

}  // namespace

Attempt::Attempt(const Plan& plan, const PlannedRun& run, const Folder& folder, Descriptor lock)
    : plan_(plan),
      run_(run),
      folder_(folder),
      lock_(std::move(lock)),
      settings_path_(folder.work(run) / "settings.json"),
      result_path_(folder.work(run) / "result.json"),
      finished_path_(folder.work(run) / "finished.json") {}

// What was measured or kept before stays so.
Json Attempt::wanted_settings(const std::optional<Json>& record) const {
  Json settings = run_.settings;
  for (const char* key : {"measures", "keep"}) {
    for (const Json& name : record&& is_finished(record)
                                ? record->at("settings").value(key, Json::array())
                                : Json::array()) {
      if (std::count(settings[key].begin(), settings[key].end(), name) == 0)
        settings[key].push_back(name);
    }
  }
  return settings;
}

Json Attempt::record_of(const Json& result, const Json& settings) const {
  if (!result.is_object())
    refuse(R"(the result is {}, expected {{"status", "gap", "measures"}})",
           printable(result.dump()));
  Json record{{"format", kFolderFormat},
              {"id", run_.id},
              {"settings", settings},
              {"status", "ok"},
              {"gap", nullptr},
              {"measures", Json::object()},
              {"versions", Json::object()}};
  for (const auto& item : result.items()) {
    if (item.key() != "format" && item.key() != "id" && item.key() != "settings")
      record[item.key()] = item.value();
  }
  const std::vector<std::string> statuses{"ok", "max_steps", "diverged", "failed"};
  const std::string& status =
      statuses[require_name(plain_text(record["status"]), statuses, "status")];
  record["status"] = status;
  if (!record["measures"].is_object() || !record["versions"].is_object())
    refuse(R"(the result's "measures" and "versions" must be objects)");
  if (!record["gap"].is_number() && (status == "ok" || status == "max_steps")) {
    if (!result.contains("gap") || !result["gap"].is_null())
      refuse(R"(the result has no number under "gap")");
    record.update({{"status", "diverged"}, {"reason", "the gap is null or NaN"}});
  }
  record["versions"]["phdim"] = PHDIM_VERSION;
  if (plan_.own_trainer) record["versions"]["program"] = plan_.program;
  return record;
}

void Attempt::store(const Json& record) const {
  fs::create_directories(folder_.root() / "runs");
  for (const auto& [kind, ending] : kKeptFiles) {
    if (const fs::path left = beside_result(result_path_, kind); fs::exists(left))
      fs::rename(left, folder_.file(run_, ending));
  }
  write_file(folder_.file(run_, ".json"), json_text(record));
}

bool Attempt::measure_again(Json record, const Execution& execution) const {
  record["settings"] = wanted_settings(record);
  RunSettings settings = plan_.own_trainer ? readout_settings(record["settings"])
                                           : RunSettings::from_json(record["settings"]);
  const fs::path trajectory = folder_.file(run_, ".trajectory.safetensors");
  const fs::path distances = folder_.file(run_, ".distances.safetensors");
  if (std::erase(settings.keep, "trajectory") > 0 && !fs::exists(trajectory)) return false;
  const bool has_distances = fs::exists(distances);
  if (has_distances) settings.keep.clear();
  try {
    record["measures"].update(
        measure_and_keep(open_recording(has_distances ? distances : trajectory), settings,
                         result_path_, execution.silent()));
  } catch (const InputError&) {  // nothing was kept, or it is damaged
    return false;
  }
  store(record);
  return true;
}

// Links that run's files, and returns its record under this run's id.
std::optional<Json> Attempt::borrow_same_training() const {
  const PlannedRun other{run_.same_training};
  std::optional<Json> record = folder_.record(other);
  if (!record || !is_finished(record)) return std::nullopt;
  for (const auto& kept : kKeptFiles) {
    std::error_code not_kept;
    fs::create_hard_link(folder_.file(other, kept.second), folder_.file(run_, kept.second),
                         not_kept);
  }
  record->update(
      {{"id", run_.id},
       {"measures", {{"lr_batch_ratio", record->at("measures").value("lr_batch_ratio", Json())}}}});
  return record;
}

bool Attempt::complete_from_store(const Execution& execution) {
  std::optional<Json> record = folder_.record(run_);
  if (!satisfies(record, run_.settings) && fs::exists(finished_path_)) {
    try {
      if (const Json settings = read_json(settings_path_); !satisfies(record, settings)) {
        record = record_of(read_json(finished_path_), settings);
        store(*record);
      }
    } catch (const InputError&) {  // the second copy is damaged too
      fs::remove(finished_path_);
    }
  }
  if (satisfies(record, run_.settings)) return true;
  // Anything still beside the result is from a trainer that did not end well.
  for (const auto& kept : kKeptFiles) fs::remove(beside_result(result_path_, kept.first));
  if (!is_finished(record)) record = borrow_same_training();
  return record && is_finished(record) && measure_again(*record, execution);
}

void Attempt::start_trainer(const std::vector<std::string>& environment) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_.work(run_))) {
    if (entry.path() == result_path_ || entry.path() == finished_path_ ||
        entry.path().extension() == ".partial")
      fs::remove(entry);
  }
  write_file(settings_path_, json_text(wanted_settings(folder_.record(run_))));
  const fs::path log_path = folder_.file(run_, ".log");
  fs::create_directories(log_path.parent_path());
  const Descriptor log(open(log_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!log.is_open()) fail_with_errno("cannot write {}", log_path.string());
  Command command{plan_.command, environment, plan_.folder};
  command.arguments.insert(command.arguments.end(), {settings_path_, result_path_});
  trainer_.emplace(command, log.get(), lock_.get());
}

bool Attempt::poll() {
  const std::optional<Exit> exit = trainer_ ? trainer_->poll() : std::nullopt;
  if (!exit) return false;
  trainer_.reset();
  if (!exit->succeeded()) {
    const std::string said = last_line(folder_.file(run_, ".log"));
    throw std::runtime_error("the trainer " + exit->describe() + (said.empty() ? "" : ": " + said));
  }
  if (!fs::exists(result_path_))
    throw std::runtime_error("the trainer wrote no result; its last argument names the file");
  const Json record = record_of(read_json(result_path_), read_json(settings_path_));
  if (record["status"] == "failed")
    throw std::runtime_error("the trainer says: " +
                             printable(plain_text(record.value("reason", Json("failed"))), 300));
  fs::rename(result_path_, finished_path_);  // needs no room on a full disk
  store(record);
  return true;
}

void Attempt::store_failure(const std::string& reason) const {
  if (is_finished(folder_.record(run_))) return;
  write_file(folder_.file(run_, ".json"),
             json_text(record_of({{"status", "failed"}, {"reason", reason}}, run_.settings)));
}

}  // namespace phdim
