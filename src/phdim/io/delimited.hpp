// Delimited text as people save it: any usual separator and decimal mark, titles, empty rows.
#pragma once

#include <string_view>

#include "phdim/core/matrix.hpp"
#include "phdim/core/table.hpp"

namespace phdim {

// A table with a header row.
Table parse_delimited_table(std::string_view text);

// One point a row. A header is optional, and an unnamed index column is left out.
// `names` receives those of the columns, if there is a header.
MatrixView parse_delimited_points(std::string_view text, std::vector<std::string>* names = nullptr);

// Comma-separated, with any text that a spreadsheet would run as a formula made inert.
std::string to_csv(const Table& table);

}  // namespace phdim
