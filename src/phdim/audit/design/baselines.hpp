#pragma once

#include "phdim/audit/design/factor.hpp"
#include "phdim/audit/design/roles.hpp"

namespace phdim {

// What a measure must add to: the columns that `names` gives, or by default what comes free with
// any training, which is its final loss and its length.
Columns baselines_of(const Roles& roles, const Rows& rows, const std::vector<std::string>& names);

}  // namespace phdim
