#include "phdim/study/folder.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "phdim/core/error.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// A lock of the open file, not of the process: children hold it too, and NFS honours it.
std::optional<Descriptor> lock_file(const fs::path& path, int command) {
  fs::create_directories(path.parent_path());
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  struct flock whole {
    .l_type = F_WRLCK
  };
  if (file.is_open() && TEMP_FAILURE_RETRY(fcntl(file.get(), command, &whole)) == 0) return file;
  if (!file.is_open() || (errno != EAGAIN && errno != EACCES))
    fail_with_errno("cannot lock {}", path.string());
  return std::nullopt;
}

std::optional<Json> read_if_sound(const fs::path& path) {
  try {
    if (!fs::exists(path)) return std::nullopt;
    Json document = read_json(path);
    require_known_format(document, path);
    return document;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace

void Folder::require_own() const {
  if (fs::exists(root_) && !fs::is_directory(root_))
    refuse("{}: found a file, expected a folder for the results", root_.string());
  if (read_if_sound(plan()).value_or(Json::object()).contains("own_trainer") ||
      (fs::exists(root_ / "runs") && fs::exists(root_ / "work")))
    return;
  for (const char* name : {"study.json", "results.csv", "audit.json", "report.html"}) {
    if (fs::exists(root_ / name))
      refuse("{} holds a {} that no study made; choose another folder", root_.string(), name);
  }
}

std::optional<Json> Folder::record(const PlannedRun& run) const {
  std::optional<Json> record = read_if_sound(file(run, ".json"));
  const auto has = [&](const char* key, Json::value_t type) {
    return record->contains(key) && record->at(key).type() == type;
  };
  const bool sound = record && has("settings", Json::value_t::object) &&
                     has("measures", Json::value_t::object) &&
                     has("status", Json::value_t::string) && has("id", Json::value_t::string) &&
                     record->at("id") == run.id && record->contains("gap");
  return sound ? record : std::nullopt;
}

std::optional<Descriptor> Folder::try_lock(const PlannedRun& run) const {
  return lock_file(work(run) / "lock", F_OFD_SETLK);
}

bool Folder::is_locked(const PlannedRun& run) const {
  const Descriptor file(open((work(run) / "lock").c_str(), O_RDONLY | O_CLOEXEC));
  struct flock whole {
    .l_type = F_RDLCK
  };
  return file.is_open() && fcntl(file.get(), F_OFD_GETLK, &whole) == 0 && whole.l_type != F_UNLCK;
}

Descriptor Folder::lock_report() const {
  return lock_file(root_ / "work" / "lock", F_OFD_SETLKW).value_or(Descriptor());
}

bool is_finished(const std::optional<Json>& record) {
  return record && record->at("status") != "failed";
}

bool satisfies(const std::optional<Json>& record, const Json& settings) {
  if (!record || !is_finished(record)) return false;
  const auto covers = [](const std::vector<std::string>& had,
                         const std::vector<std::string>& wanted) {
    return std::ranges::all_of(
        wanted, [&](const std::string& name) { return std::ranges::count(had, name) > 0; });
  };
  const RunSettings had = readout_settings(record->at("settings"));
  const RunSettings wanted = readout_settings(settings);
  return record->at("status") == "diverged" ||
         (covers(had.columns(), wanted.columns()) && covers(had.keep, wanted.keep));
}

}  // namespace phdim
