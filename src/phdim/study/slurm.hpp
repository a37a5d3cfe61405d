#pragma once

#include "phdim/study/scheduler.hpp"

namespace phdim {

// An entry of [slurm] under its proper name, as an object. Refuses an unknown one.
Json checked_slurm_option(std::string_view name, const Json& value);

// Submits the missing runs as job arrays, and after them a job that writes the table and the
// report. Returns the ids of the jobs. `phdim` is this program, at a path that the nodes see too.
std::vector<std::string> submit_to_slurm(const Plan& plan, const Folder& folder,
                                         const Json& options, const std::filesystem::path& phdim,
                                         const Say& say);

// What a task of such an array does: the one run of `batch` that its index names.
Tally do_slurm_task(const Folder& folder, const std::filesystem::path& batch,
                    const Execution& execution, const Say& say);

}  // namespace phdim
