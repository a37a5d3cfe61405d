#pragma once

#include "phdim/study/scheduler.hpp"

namespace phdim {

// Submits the runs that are neither done nor queued as a job array, and after it a job that writes
// the table and the report. Returns the ids of the study's jobs, that one last. `phdim` is this
// program, at a path that the nodes see too.
std::vector<std::string> submit_to_slurm(const Plan& plan, const Folder& folder, Json options,
                                         const std::filesystem::path& phdim, const Say& say);

// What a task of such an array does: its share of the runs in the plan `batch`.
Tally do_slurm_task(const Folder& folder, const std::filesystem::path& batch,
                    const Execution& execution, const Say& say);

}  // namespace phdim
