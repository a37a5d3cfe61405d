#pragma once

#include <optional>

#include "phdim/core/pages.hpp"
#include "phdim/study/plan.hpp"

namespace phdim {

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
  // The trainer's own files.
  [[nodiscard]] std::filesystem::path work(const PlannedRun& run) const {
    return root_ / "work" / run.id;
  }

  // Refuses a folder in which a study would overwrite someone else's files, or a later phdim's.
  void require_own() const;

  // None if it is missing or damaged.
  [[nodiscard]] std::optional<Json> record(const PlannedRun& run) const;

  // Locks end with the last process that holds them, however it ends.
  [[nodiscard]] std::optional<Descriptor> try_lock(const PlannedRun& run) const;
  [[nodiscard]] bool is_locked(const PlannedRun& run) const;
  // Waits until no other process writes the table and the report.
  [[nodiscard]] Descriptor lock_report() const;

 private:
  std::filesystem::path root_;
};

// Whether a record is of a run that ended, with or without diverging.
bool is_finished(const std::optional<Json>& record);

// Whether it also has all that `settings` want measured and kept.
bool satisfies(const std::optional<Json>& record, const Json& settings);

}  // namespace phdim
