#include "phdim/study/attempt.hpp"

#include <fcntl.h>

#include <algorithm>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/recording_file.hpp"
#include "phdim/io/safetensors.hpp"
#include "phdim/run/result.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// What a trainer may leave beside its result, and the ending that each gets under runs/.
constexpr std::array<std::pair<const char*, const char*>, 3> kKeptFiles{
    {{"weights", ".safetensors"},
     {"distances", ".distances.safetensors"},
     {"trajectory", ".trajectory.safetensors"}}};

}  // namespace

std::string last_line_of(const fs::path& log) {
  if (!fs::exists(log)) return "";
  const Bytes bytes = read_file(log);
  const std::string_view text = trim(bytes.view);
  return printable(text.substr(text.find_last_of("\r\n") + 1), 300);
}

Attempt::Attempt(const Plan& plan, const PlannedRun& run, const Folder& folder, FileLock lock)
    : plan_(plan), run_(run), folder_(folder), lock_(std::move(lock)), work_(folder.work(run)) {}

// What was measured or kept before stays so.
Json Attempt::wanted_settings(const std::optional<RunRecord>& finished) const {
  Json settings = run_.settings;
  if (!finished) return settings;
  for (const char* key : {"measures", "keep"}) {
    for (const Json& name : finished->settings.value(key, Json::array())) {
      if (std::count(settings[key].begin(), settings[key].end(), name) == 0)
        settings[key].push_back(name);
    }
  }
  return settings;
}

void Attempt::store(const RunRecord& record) const {
  fs::create_directories(folder_.root() / "runs");
  for (const auto& [kind, ending] : kKeptFiles) {
    const fs::path left = beside_result(work_.result, kind);
    if (fs::exists(left)) fs::rename(left, folder_.file(run_, ending));
  }
  folder_.write_record(record);
}

bool Attempt::measure_again(RunRecord record, const Execution& execution) const {
  const Json measured = record.settings.value("measures", Json::array());
  const std::vector<std::string> had = readout_settings(record.settings).trajectory_measures();
  record.settings = wanted_settings(record);
  RunSettings settings = plan_.own_trainer ? readout_settings(record.settings)
                                           : RunSettings::from_json(record.settings);
  const fs::path trajectory = folder_.file(run_, ".trajectory.safetensors");
  const fs::path distances = folder_.file(run_, ".distances.safetensors");
  const bool wants_trajectory = std::ranges::count(settings.keep, "trajectory") > 0;
  if (wants_trajectory && !fs::exists(trajectory)) return false;
  std::erase(settings.keep, "trajectory");
  const bool has_distances = fs::exists(distances);
  if (has_distances) settings.keep.clear();
  try {
    record.measures.update(measure_and_keep(open_recording(has_distances ? distances : trajectory),
                                            settings, work_.result, execution.silent()));
  } catch (const InputError&) {  // nothing was kept, or it is damaged
    return false;
  }
  // The record must not claim the baselines, which only the trainer can add.
  record.settings["measures"] = measured;
  for (const std::string& name : settings.trajectory_measures()) {
    if (std::ranges::count(had, name) == 0) record.settings["measures"].push_back(name);
  }
  if (record.settings["measures"].empty()) record.settings.erase("measures");
  store(record);
  return true;
}

// Links that run's files, and returns its record under this run's id.
std::optional<RunRecord> Attempt::borrow_same_training() const {
  const PlannedRun other{run_.same_training};
  std::optional<RunRecord> record = folder_.finished_record(other);
  if (!record) return std::nullopt;
  for (const auto& kept : kKeptFiles) {
    std::error_code not_kept;
    fs::create_hard_link(folder_.file(other, kept.second), folder_.file(run_, kept.second),
                         not_kept);
  }
  record->id = run_.id;
  // Those of the trajectory depend on alpha, draws and scale. So do their errors and reasons.
  for (const std::string& name : readout_settings(record->settings).trajectory_measures()) {
    for (const char* ending : {"", "_std_error", "_status", "_reason"})
      record->measures.erase(name + ending);
  }
  return record;
}

bool Attempt::complete_from_store(const Execution& execution) {
  std::optional<RunRecord> record = folder_.finished_record(run_);
  const auto has_all_of = [&](const Json& settings) {
    return record && record->satisfies(settings);
  };
  if (!has_all_of(run_.settings)) {
    const std::optional<RunRecord> copy = work_.second_copy();
    if (copy && !has_all_of(copy->settings)) {
      store(*copy);
      record = copy;
    }
  }
  if (has_all_of(run_.settings)) return true;
  // Anything still beside the result is from a trainer that did not end well.
  for (const auto& kept : kKeptFiles) fs::remove(beside_result(work_.result, kept.first));
  if (record && record->has_trajectory_for(run_.settings)) return false;
  if (!record) record = borrow_same_training();
  if (!record || !measure_again(*record, execution)) return false;
  return folder_.is_done(run_);
}

bool Attempt::needs_training() const {
  const std::optional<RunRecord> record = folder_.finished_record(run_);
  if (plan_.own_trainer || !record) return true;
  if (!record->has_trajectory_for(run_.settings) || !record->has_history_for(run_.settings))
    return true;
  try {
    parse_safetensors(read_file(folder_.file(run_, ".safetensors")));
    return false;
  } catch (const InputError&) {  // the weights are missing or damaged
    return true;
  }
}

// A trainer that may go on from its checkpoints inherits their stamp.
Stamp Attempt::stamp_at_start() const {
  Stamp stamp = work_.has_checkpoints() ? work_.stamp().value_or(Stamp()) : Stamp();
  for (const Input& input : inputs_.files) {
    stamp.made_with.try_emplace(input.name, input.version);
    if (!stamp.agrees_with(input.name, input.version))
      stamp.made_with[input.name] = kWrittenMeanwhile;
  }
  // A job that version 0.1 submitted has a plan without inputs.
  if (inputs_.files.empty()) stamp.made_with.try_emplace(kCommandFiles, plan_.program);
  return stamp;
}

// Nothing tells whether the trainer read an edited file before or after the edit.
Stamp Attempt::stamp_at_end() const {
  Inputs now = inputs_;
  now.refresh(plan_.folder);
  Stamp stamp = stamp_;
  for (const std::string& file : changed_inputs(inputs_, now)) {
    stamp.made_with[file] = kWrittenMeanwhile;
    stamp.kept_for.erase(file);
  }
  return stamp;
}

void Attempt::start_trainer(const std::vector<std::string>& environment, const Inputs& inputs) {
  const std::optional<RunRecord> before = folder_.finished_record(run_);
  // Today's code could not make this result again.
  if (before && !before->stamp.kept_for.empty()) {
    const Folder earlier = folder_.make_earlier();
    plan_.write(earlier.plan());
    folder_.move_run(run_, earlier);
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(work_.root)) {
    if (entry.path() == work_.result || entry.path() == work_.finished ||
        entry.path().extension() == ".partial")
      fs::remove(entry);
  }
  inputs_ = inputs;
  if (plan_.own_trainer) {
    stamp_ = stamp_at_start();
    work_.write_stamp(stamp_);
  }
  write_file(work_.settings, json_text(wanted_settings(before)));
  const fs::path log_path = folder_.file(run_, ".log");
  fs::create_directories(log_path.parent_path());
  const Descriptor log(open(log_path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!log.is_open()) fail_with_errno("cannot write {}", log_path.string());
  Command command{plan_.command, environment, plan_.folder, plan_.own_trainer};
  if (!needs_training())
    command.arguments.insert(command.arguments.end(), {"--add-to", folder_.file(run_, ".json")});
  command.arguments.insert(command.arguments.end(), {work_.settings, work_.result});
  trainer_.emplace(command, log.get(), lock_.descriptor());
}

void Attempt::fail_with(const Exit& exit) const {
  const std::string said = last_line_of(folder_.file(run_, ".log"));
  // With status 1 phdim-train ends on a message of its own or of LibTorch, never on a user's text.
  if (!plan_.own_trainer && exit.code == 1 && !said.empty()) throw std::runtime_error(said);
  throw TrainerFailure("the trainer " + exit.describe(), said);
}

bool Attempt::poll() {
  const std::optional<Exit> exit = trainer_ ? trainer_->poll() : std::nullopt;
  if (!exit) return false;
  trainer_.reset();
  if (!exit->succeeded()) fail_with(*exit);
  if (!fs::exists(work_.result))
    throw std::runtime_error("the trainer wrote no result; its last argument names the file");
  RunRecord record =
      RunRecord::of_result(run_.id, read_json(work_.settings), read_json(work_.result));
  if (!record.is_finished())
    throw std::runtime_error("the trainer says: " + printable(record.reason(), 300));
  record.stamp = stamp_at_end();
  if (record.stamp != stamp_) work_.write_stamp(record.stamp);
  fs::rename(work_.result, work_.finished);  // needs no room on a full disk
  store(record);
  return true;
}

void Attempt::store_failure(const std::string& reason) const {
  if (!folder_.finished_record(run_))
    folder_.write_record(RunRecord::of_failure(run_.id, run_.settings, reason));
}

}  // namespace phdim
