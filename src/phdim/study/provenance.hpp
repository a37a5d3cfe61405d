// Keeps the runs of one version of the user's trainer apart from those of another.
#pragma once

#include "phdim/study/scheduler.hpp"

namespace phdim {

// What the user wants done with runs that other code or data made.
enum class OldRuns : uint8_t { kAsk, kRetrain, kKeep };

// From the two flags. Refuses both at once.
OldRuns old_runs_from(bool retrain, bool keep);

// Before a study trains. Afterwards each run and checkpoint in the folder stands for the plan's
// files. With kAsk it refuses if a finished run does not.
void settle_old_runs(const Plan& plan, const Folder& folder, OldRuns choice, const Say& say);

// Before an audit. Refuses runs that differ in their code or data, unless the user has kept them.
// Returns a line for the report on those that were kept.
std::optional<std::string> require_one_version(const Plan& plan, const Folder& folder);

// For a study that could not start all of its runs, since `files` were edited.
[[noreturn]] void refuse_edit_meanwhile(const std::vector<std::string>& files);

}  // namespace phdim
