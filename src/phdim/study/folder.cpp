#include "phdim/study/folder.hpp"

#include <algorithm>

#include "phdim/core/error.hpp"
#include "phdim/io/file.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kMarker = ".phdim-study";
// All that runs/ may hold of a run. The record is last, so that a move cut short is done again.
constexpr std::array kRunEndings{".log", ".safetensors", ".distances.safetensors",
                                 ".trajectory.safetensors", ".json"};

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

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code absent;
  return {fs::directory_iterator(folder, absent), fs::directory_iterator()};
}

bool is_plan(const fs::path& path) {
  const Json document = read_if_sound(path).value_or(Json());
  return document.contains("own_trainer") && document.contains("runs");
}

bool is_run_id(const std::string& name) {
  return name.size() == 17 && name.front() == 'r' &&
         name.find_first_not_of("0123456789abcdef", 1) == std::string::npos;
}

}  // namespace

std::optional<Stamp> WorkFolder::stamp() const {
  const std::optional<Json> stored = read_if_sound(stamp_file);
  return stored ? std::optional(Stamp::from_json(*stored)) : std::nullopt;
}

void WorkFolder::write_stamp(const Stamp& stamp) const {
  write_file(stamp_file, json_text(stamp.to_json()));
}

bool WorkFolder::has_checkpoints() const {
  const std::array bookkeeping{lock, settings, result, finished, stamp_file};
  return std::ranges::any_of(entries_of(root), [&](const fs::path& path) {
    return std::ranges::count(bookkeeping, path) == 0 && path.extension() != ".partial";
  });
}

std::optional<RunRecord> WorkFolder::second_copy() const {
  try {
    if (!fs::exists(finished)) return std::nullopt;
    RunRecord record =
        RunRecord::of_result(root.filename(), read_json(settings), read_json(finished));
    record.stamp = stamp().value_or(Stamp());
    return record;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<fs::path> Folder::outputs() const {
  std::vector<fs::path> paths;
  for (const char* name : {"study.json", "results.csv", "audit.json", "report.html", "figures",
                           "runs", "work", "slurm", "earlier-runs"})
    paths.push_back(root_ / name);
  return paths;
}

// Version 0.1 left no marker. Its folders are known by a plan, a record or a run's settings that
// it wrote, any of which may be all that is left.
bool Folder::is_own() const {
  if (is_plan(plan()) || fs::exists(root_ / kMarker)) return true;
  const auto holds = [&](const char* name, const auto& is_ours) {
    return std::ranges::any_of(entries_of(root_ / name), is_ours);
  };
  const auto is_record = [&](const fs::path& path) {
    return is_run_id(path.stem()) && record({path.stem()}).has_value();
  };
  const auto is_work = [](const fs::path& path) {
    const WorkFolder work{path};
    return is_run_id(path.filename()) && fs::exists(work.lock) && fs::exists(work.settings);
  };
  const auto is_array = [](const fs::path& path) {
    return path.filename().string().starts_with("array-") && is_plan(path);
  };
  return holds("runs", is_record) || holds("work", is_work) || holds("slurm", is_array);
}

void Folder::require_own() const {
  if (fs::exists(root_) && !fs::is_directory(root_))
    refuse("{}: found a file, expected a folder for the results", root_.string());
  const std::vector<fs::path> paths = outputs();
  // An empty folder may be a link that the user made to a faster disk.
  const auto taken = std::ranges::find_if(paths, [](const fs::path& path) {
    return fs::exists(path) && !(fs::is_directory(path) && fs::is_empty(path));
  });
  // In this order, since a process that starts beside this one leaves its marker first.
  if (taken != paths.end() && !is_own())
    refuse("{} holds a {}{} that no study made; choose another folder", root_.string(),
           taken->filename().string(), fs::is_directory(*taken) ? "/" : "");
}

void Folder::mark_as_own() const {
  if (!fs::exists(root_ / kMarker))
    write_file(root_ / kMarker, "`phdim study` keeps its results in this folder.\n");
}

std::optional<RunRecord> Folder::record(const PlannedRun& run) const {
  try {
    const std::optional<Json> stored = read_if_sound(file(run, ".json"));
    if (!stored) return std::nullopt;
    RunRecord record = RunRecord::from_json(*stored);
    return record.id == run.id ? std::optional(std::move(record)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::optional<RunRecord> Folder::finished_record(const PlannedRun& run) const {
  std::optional<RunRecord> found = record(run);
  return found && found->is_finished() ? std::move(found) : std::nullopt;
}

bool Folder::is_done(const PlannedRun& run) const {
  const std::optional<RunRecord> found = record(run);
  return found && found->satisfies(run.settings);
}

bool Folder::failed_since(const PlannedRun& run, fs::file_time_type time) const {
  const std::optional<RunRecord> found = record(run);
  return found && !found->is_finished() && fs::last_write_time(file(run, ".json")) > time;
}

void Folder::write_record(const RunRecord& record) const {
  write_file(file({record.id}, ".json"), json_text(record.to_json()));
}

Folder Folder::make_earlier() const {
  const fs::path all = root_ / "earlier-runs";
  fs::create_directories(all);
  size_t number = 1;
  while (!fs::create_directory(all / std::to_string(number))) ++number;
  return Folder(all / std::to_string(number));
}

void Folder::move_run(const PlannedRun& run, const Folder& to) const {
  const auto move = [](const fs::path& from, const fs::path& into) {
    if (!fs::exists(fs::symlink_status(from))) return;
    const fs::path target = into / from.filename();
    fs::create_directories(into);
    std::error_code other_disk;
    fs::rename(from, target, other_disk);
    if (!other_disk) return;
    fs::copy(from, target, fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    fs::remove_all(from);
  };
  const WorkFolder from = work(run);
  for (const fs::path& path : entries_of(from.root)) {
    if (path != from.lock && path != from.stamp_file) move(path, to.work(run).root);
  }
  move(from.stamp_file, to.work(run).root);  // it stays for as long as anything that it speaks of
  for (const char* ending : kRunEndings) move(file(run, ending), to.root_ / "runs");
}

std::optional<FileLock> Folder::try_lock(const PlannedRun& run) const {
  return FileLock::try_take(work(run).lock);
}

bool Folder::is_locked(const PlannedRun& run) const {
  return FileLock::is_held(work(run).lock, root_ / "work" / "claims");
}

FileLock Folder::lock_report() const { return FileLock::wait_for(root_ / "work" / "lock"); }

std::unique_ptr<Claim> Folder::claim(Claim::Role role) const {
  const std::optional<FileLock> trial = FileLock::try_take(root_ / "work" / "lock");
  if (!trial || trial->is_enforced()) return nullptr;
  return std::make_unique<Claim>(root_ / "work" / "claims", role);
}

}  // namespace phdim
