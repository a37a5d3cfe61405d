#pragma once

#include "phdim/audit/design/factor.hpp"
#include "phdim/audit/design/roles.hpp"

namespace phdim {

// The numeric columns that have no other role, without those that follow the gap by construction
// or say nothing of the model. Refuses a table that has none. `gaps` are of all rows.
Columns default_measures(const Roles& roles, const Rows& rows, const std::vector<double>& gaps,
                         Notes& notes);

}  // namespace phdim
