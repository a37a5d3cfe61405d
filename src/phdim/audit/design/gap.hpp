#pragma once

#include "phdim/audit/design/roles.hpp"

namespace phdim {

// Each row's gap: one column, or the absolute difference of two. NaN where a row has none.
std::vector<double> gaps_of(const Roles& roles, Notes& notes);

}  // namespace phdim
