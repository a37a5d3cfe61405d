#pragma once

#include <string>
#include <vector>

#include "phdim/core/table.hpp"

namespace phdim {

// Removes the totals and means that spreadsheets put below or above the samples, and notes each.
void remove_summary_rows(Table& table, std::vector<std::string>& notes);

}  // namespace phdim
