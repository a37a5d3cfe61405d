// A spec's [slurm].
#pragma once

#include <string>
#include <vector>

#include "phdim/io/json.hpp"

namespace phdim {

// An entry under its proper name, as an object. Refuses an unknown one.
Json checked_slurm_option(std::string_view name, const Json& value);

// The entries as sbatch takes them.
std::vector<std::string> sbatch_options(const Json& options);

bool asks_for_gpus(const Json& options);

}  // namespace phdim
