#pragma once

#include <filesystem>

#include "phdim/core/table.hpp"
#include "phdim/io/json.hpp"

namespace phdim {

// Reads CSV, TSV, JSON or JSON Lines. The contents decide which, not the file's name.
Table read_table(const std::filesystem::path& path);
Table parse_table(std::string_view bytes);

// A list of objects as a table. Nested keys are joined with a point, as in config.lr.
Table table_from_records(const Json& records);

// Adds a JSON value to a column. Null is an empty cell.
void push_json(Column& column, const Json& value);

}  // namespace phdim
