#include "phdim/study/provenance.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

constexpr std::string_view kWaysOn =
    "Start the study again in one of two ways:\n"
    "  --retrain        trains those runs anew, and moves the old ones to earlier-runs/\n"
    "  --keep-old-runs  audits old and new together, if the change alters no result\n"
    "In Python these are retrain=True and keep_old_runs=True. If the trainer itself writes such a "
    "file, list it in the spec under `ignore`";

std::string listed(Names files) {
  constexpr size_t kMostNamed = 5;
  const bool more = files.size() > kMostNamed;
  if (more) files.resize(kMostNamed);
  return printable(fmt::format("{}{}", fmt::join(files, ", "), more ? " and more" : ""), 400);
}

// What the folder has of one run: a result, or else checkpoints.
struct Stored {
  const PlannedRun* run;
  Stamp stamp;
  bool finished;
};

std::vector<Stored> stored_runs(const Plan& plan, const Folder& folder) {
  std::vector<Stored> stored;
  for (const PlannedRun& run : plan.runs) {
    const WorkFolder work = folder.work(run);
    std::optional<RunRecord> record = folder.finished_record(run);
    if (!record) record = work.second_copy();
    if (record) {
      stored.push_back({&run, record->stamp, true});
    } else if (work.has_checkpoints()) {
      stored.push_back({&run, work.stamp().value_or(Stamp()), false});
    }
  }
  return stored;
}

bool is_of_first_release(const Stamp& stamp) { return stamp.made_with.contains(kCommandFiles); }

// The versions that a run must agree with. A guessed file that was written during every run is the
// trainer's output, and is left out.
FileVersions required_versions(const Plan& plan, const std::vector<Stored>& stored) {
  FileVersions required = plan.inputs.versions();
  required[kCommandFiles] = plan.program;
  for (const Input& input : plan.inputs.files) {
    std::set<std::string> seen;
    for (const auto& [run, stamp, finished] : stored) {
      if (finished && !is_of_first_release(stamp) && stamp.made_with.contains(input.name))
        seen.insert(stamp.made_with.at(input.name));
    }
    if (input.guessed && seen == std::set{kWrittenMeanwhile}) required.erase(input.name);
  }
  return required;
}

struct Differences {
  size_t runs = 0;
  Names files;

  // Returns whether this stamp differs.
  bool add(const Stamp& stamp, const FileVersions& required) {
    bool differs = false;
    for (const auto& [file, version] : required) {
      if (stamp.agrees_with(file, version)) continue;
      differs = true;
      add_once(files, file);
    }
    runs += differs ? 1 : 0;
    return differs;
  }
};

// A file that a stamp lacks is taken to have been as it is now, so that a later edit shows. A
// guessed file that a new stamp lacks was not there yet, so the trainer has made it.
Stamp completed(Stamp stamp, const Plan& plan) {
  const bool knew_no_file =
      is_of_first_release(stamp) ? stamp.made_with.size() == 1 : stamp.made_with.empty();
  for (const Input& input : plan.inputs.files) {
    if (knew_no_file || !input.guessed) stamp.made_with.try_emplace(input.name, input.version);
  }
  return stamp;
}

Stamp kept(Stamp stamp, const FileVersions& required) {
  for (const auto& [file, version] : required) {
    if (!stamp.agrees_with(file, version)) stamp.kept_for[file] = version;
  }
  return stamp;
}

void restamp(const Folder& folder, const PlannedRun& run, const Stamp& stamp) {
  const std::optional<FileLock> lock = folder.try_lock(run);
  if (!lock) return;  // its trainer is running, and will store the stamp that it began with
  folder.work(run).write_stamp(stamp);
  std::optional<RunRecord> record = folder.finished_record(run);
  if (!record) return;
  record->stamp = stamp;
  folder.write_record(*record);
}

std::optional<Plan> last_plan(const Folder& folder) {
  try {
    return Plan::read(folder.plan());
  } catch (const InputError&) {
    return std::nullopt;
  }
}

// Version 0.1 stamped nothing in work/. Its record tells what made that, or else its last plan.
void stamp_old_work(const Folder& folder, const Plan& last) {
  std::error_code absent;
  for (const fs::path& path : fs::directory_iterator(folder.root() / "work", absent)) {
    const WorkFolder work{path};
    if (!fs::exists(work.settings, absent) || fs::exists(work.stamp_file)) continue;
    const std::optional<RunRecord> record = folder.record({path.filename()});
    const bool tells = record && !record->stamp.made_with.empty();
    work.write_stamp(tells ? record->stamp : Stamp{{{kCommandFiles, last.program}}});
  }
}

void set_aside(const std::vector<Stored>& old, const Folder& folder, const Plan& their_plan,
               const Say& say) {
  std::optional<Folder> earlier;
  size_t moved = 0;
  for (const Stored& stored : old) {
    // A run that is still going is judged once it has ended.
    const std::optional<FileLock> lock = folder.try_lock(*stored.run);
    if (!lock) continue;
    if (!earlier) {
      earlier = folder.make_earlier();
      their_plan.write(earlier->plan());
    }
    folder.move_run(*stored.run, *earlier);
    ++moved;
  }
  if (earlier)
    say(fmt::format(
        "The results or checkpoints of {} came from other code or data, and are now in {}",
        count_of(moved, "run"), earlier->root().string()));
}

}  // namespace

OldRuns old_runs_from(bool retrain, bool keep) {
  if (retrain && keep) refuse("either retrain or keep the old runs, not both");
  if (retrain) return OldRuns::kRetrain;
  return keep ? OldRuns::kKeep : OldRuns::kAsk;
}

void settle_old_runs(const Plan& plan, const Folder& folder, OldRuns choice, const Say& say) {
  if (!plan.own_trainer) return;  // the ids of phdim-train's runs follow from their data
  const std::optional<Plan> last = last_plan(folder);
  if (last && last->own_trainer) stamp_old_work(folder, *last);
  const std::vector<Stored> stored = stored_runs(plan, folder);
  const FileVersions required = required_versions(plan, stored);

  Differences results;
  Differences checkpoints;
  std::vector<Stored> old;
  std::vector<Stored> standing;
  for (const Stored& each : stored) {
    const bool differs = (each.finished ? results : checkpoints).add(each.stamp, required);
    (differs && choice != OldRuns::kKeep ? old : standing).push_back(each);
  }
  if (results.runs > 0 && choice == OldRuns::kAsk)
    refuse("{} changed since {} in {} began. {}", listed(results.files),
           count_of(results.runs, "run"), folder.root().string(), kWaysOn);
  set_aside(old, folder, last.value_or(plan), say);
  for (const Stored& each : standing) {
    const Stamp stamp = kept(completed(each.stamp, plan), required);
    if (stamp != each.stamp) restamp(folder, *each.run, stamp);
  }
}

std::optional<std::string> require_one_version(const Plan& plan, const Folder& folder) {
  if (!plan.own_trainer) return std::nullopt;
  std::vector<Stored> stored;
  for (const PlannedRun& run : plan.runs) {
    if (const auto record = folder.finished_record(run))
      stored.push_back({&run, record->stamp, true});
  }
  const FileVersions required = required_versions(plan, stored);
  Differences unasked;
  Differences all;
  for (const Stored& each : stored) {
    unasked.add(each.stamp, required);
    all.add({each.stamp.made_with}, required);
  }
  // Runs that are all alike are not mixed, even if the files have changed since.
  const auto is_mixed = [&](const std::string& file) {
    std::set<std::string> seen;
    for (const Stored& each : stored) {
      const FileVersions& made_with = each.stamp.made_with;
      seen.insert(made_with.contains(file) ? made_with.at(file) : required.at(file));
    }
    return seen.size() > 1 || (stored.size() > 1 && seen.contains(kWrittenMeanwhile));
  };
  if (std::ranges::any_of(unasked.files, is_mixed))
    refuse("the runs in {} are not audited together, since {} changed during or between them. {}",
           folder.root().string(), listed(unasked.files), kWaysOn);
  if (all.runs == 0) return std::nullopt;
  return fmt::format("{} of {} came from another version of {}{}.", all.runs,
                     count_of(stored.size(), "run"), listed(all.files),
                     unasked.runs == 0 ? ", and you chose to keep them" : "");
}

void refuse_edit_meanwhile(const Names& files) {
  refuse("{} changed after the study began, so it started no more runs. Finished runs are safe. {}",
         listed(files), kWaysOn);
}

}  // namespace phdim
