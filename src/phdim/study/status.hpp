#pragma once

#include "phdim/study/folder.hpp"

namespace phdim {

// How many runs are `done`, `running`, `failed` and `missing`, and under `details` each of them.
Json study_status(const Plan& plan, const Folder& folder);
std::string status_text(const Json& status);

// For a reader of the results: which runs they lack, and how many did not converge.
std::vector<std::string> shortcomings(const Json& status);

}  // namespace phdim
