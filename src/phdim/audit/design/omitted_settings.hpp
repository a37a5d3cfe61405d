#pragma once

#include "phdim/audit/design/factor.hpp"
#include "phdim/audit/design/roles.hpp"

namespace phdim {

// The settings in which runs differ, though `hyper` does not name them. Such a setting can move
// both a measure and the gap among runs that seem to be replicates.
Columns omitted_settings(const Roles& roles, const Rows& rows, const AuditOptions& options);

}  // namespace phdim
