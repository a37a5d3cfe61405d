// Which rows of a table are runs: finished, whole, and each of them once.
#pragma once

#include "phdim/audit/design/factor.hpp"
#include "phdim/audit/design/roles.hpp"

namespace phdim {

// The rows of finished runs that have a gap and each hyperparameter. Refuses a table with none.
Rows finished_rows(const Roles& roles, const std::vector<double>& gaps, bool converged_only,
                   Notes& notes);

// Removes rows that repeat an earlier one in everything but identifiers and times.
void remove_copies(Rows& rows, const Roles& roles, Notes& notes);

// Of a log with a row for each epoch, keeps the last row of each run. Returns the column that
// counts the epochs if the table is such a log, but its runs cannot be told apart.
const Column* keep_last_epochs(Rows& rows, const Roles& roles, Notes& notes);

// Of a few rows that share a configuration and a seed, keeps the last. Many are refused, since
// they differ in something that the audit has not been told.
void remove_reruns(Rows& rows, const Roles& roles, Notes& notes);

}  // namespace phdim
