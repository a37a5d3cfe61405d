#pragma once

#include "phdim/audit/design/roles.hpp"
#include "phdim/audit/design/runs.hpp"

namespace phdim {

// Fills in the cells, seeds and replicates of `runs`, which are these rows of the table.
void find_replicates(Runs& runs, const Roles& roles, const Rows& rows);

}  // namespace phdim
