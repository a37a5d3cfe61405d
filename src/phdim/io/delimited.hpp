// Delimited text as people save it: any usual separator and decimal mark, titles, empty rows.
#pragma once

#include <string_view>

#include "phdim/core/matrix.hpp"
#include "phdim/core/table.hpp"

namespace phdim {

// A table with a header row.
Table parse_delimited_table(std::string_view text);

// One point a row. A header is optional, and an unnamed index column is left out.
MatrixView parse_delimited_points(std::string_view text);

// Comma-separated, with any text that a spreadsheet would run as a formula made inert.
std::string to_csv(const Table& table);

}  // namespace phdim
