#pragma once

#include <memory>
#include <optional>

#include "phdim/study/file_lock.hpp"
#include "phdim/study/plan.hpp"
#include "phdim/study/record.hpp"

namespace phdim {

// work/<id>/: the trainer's own files, and those through which the study talks to it.
struct WorkFolder {
  std::filesystem::path root;
  std::filesystem::path lock = root / "lock";
  std::filesystem::path settings = root / "settings.json";
  std::filesystem::path result = root / "result.json";
  // The result of a trainer that ended well: a second copy.
  std::filesystem::path finished = root / "finished.json";
  std::filesystem::path stamp_file = root / "phdim-stamp.json";

  // Of all that the trainer has left here. None if it is missing or damaged.
  [[nodiscard]] std::optional<Stamp> stamp() const;
  void write_stamp(const Stamp& stamp) const;
  // Whether the trainer has left files of its own, from which it might go on.
  [[nodiscard]] bool has_checkpoints() const;
  // The record that the second copy gives, if it is sound.
  [[nodiscard]] std::optional<RunRecord> second_copy() const;
};

// Where a study keeps things. docs/results.md describes the layout.
class Folder {
 public:
  explicit Folder(const std::filesystem::path& root)
      : root_(std::filesystem::absolute(root).lexically_normal()) {}

  [[nodiscard]] const std::filesystem::path& root() const { return root_; }
  [[nodiscard]] std::filesystem::path plan() const { return root_ / "study.json"; }
  // Like runs/<id>.json.
  [[nodiscard]] std::filesystem::path file(const PlannedRun& run, const std::string& ending) const {
    return root_ / "runs" / (run.id + ending);
  }
  [[nodiscard]] WorkFolder work(const PlannedRun& run) const { return {root_ / "work" / run.id}; }
  // Every file and folder that a study writes at the top.
  [[nodiscard]] std::vector<std::filesystem::path> outputs() const;

  // Refuses a folder in which a study would write among someone else's files, or a later phdim's.
  void require_own() const;
  // Leaves the marker by which require_own() knows the folder from now on.
  void mark_as_own() const;

  // None if it is missing or damaged.
  [[nodiscard]] std::optional<RunRecord> record(const PlannedRun& run) const;
  // The same, and none if the run failed.
  [[nodiscard]] std::optional<RunRecord> finished_record(const PlannedRun& run) const;
  [[nodiscard]] bool is_done(const PlannedRun& run) const;
  [[nodiscard]] bool failed_since(const PlannedRun& run,
                                  std::filesystem::file_time_type time) const;
  void write_record(const RunRecord& record) const;

  // Makes the next of earlier-runs/1, earlier-runs/2 and so on.
  [[nodiscard]] Folder make_earlier() const;
  // Moves all that there is of a run. The caller holds its lock.
  void move_run(const PlannedRun& run, const Folder& to) const;

  [[nodiscard]] std::optional<FileLock> try_lock(const PlannedRun& run) const;
  [[nodiscard]] bool is_locked(const PlannedRun& run) const;
  // Waits until no other process writes the table and the report.
  [[nodiscard]] FileLock lock_report() const;
  // Null where the file system has locks, which make a claim needless.
  [[nodiscard]] std::unique_ptr<Claim> claim(Claim::Role role) const;

 private:
  [[nodiscard]] bool is_own() const;

  std::filesystem::path root_;
};

}  // namespace phdim
