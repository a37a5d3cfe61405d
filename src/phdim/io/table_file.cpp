#include "phdim/io/table_file.hpp"

#include <algorithm>
#include <unordered_map>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/number.hpp"

namespace phdim {
namespace {

class TableBuilder {
 public:
  void add_row(const Json& record) {
    if (!record.is_object())
      refuse("row {}: found {}, expected an object", rows_ + 1, printable(record.dump()));
    for_each_leaf(record, std::bind_front(&TableBuilder::add_cell, this));
    if (++rows_ > limits::kTableRows) refuse_size();
  }

  Table finish() {
    for (Column& column : table_.columns) pad(column);
    return std::move(table_);
  }

 private:
  void add_cell(const std::string& name, const Json& value) {
    const auto [position, is_new] = positions_.try_emplace(name, table_.columns.size());
    if (is_new) table_.columns.push_back({std::string(trim(name)), {}, {}});
    if ((rows_ + 1) * table_.columns.size() > limits::kTableCells) refuse_size();
    Column& column = table_.columns[position->second];
    if (column.text.size() > rows_)
      refuse("row {}: '{}' is given twice", rows_ + 1, printable(name));
    pad(column);
    push_json(column, value);
  }

  void pad(Column& column) const {
    column.text.resize(rows_);
    column.numbers.resize(rows_, kMissing);
  }

  [[noreturn]] static void refuse_size() {
    refuse("a table may have at most {} rows and {} cells", limits::kTableRows,
           limits::kTableCells);
  }

  Table table_;
  std::unordered_map<std::string, size_t> positions_;
  size_t rows_ = 0;
};

bool is_list_of_objects(const Json& value) {
  return value.is_array() && !value.empty() && value.front().is_object();
}

// Without a search for the name. TableBuilder refuses one that is given twice.
void append_cell(Json& record, const std::string& name, const Json& value) {
  if (record.is_null()) record = Json::object();
  record.get_ref<Json::object_t&>().emplace_back(name, value);
}

// Rows as lists, with the names apart: pandas' orient="split", and a Weights & Biases table.
Json name_rows(const Json& names, const Json& rows, size_t first_row) {
  Json records = Json::array();
  for (size_t row = first_row; row < rows.size(); ++row) {
    if (!rows[row].is_array() || rows[row].size() != names.size())
      refuse("row {}: expected a list of {} values", row + 1, names.size());
    Json& record = records.emplace_back(Json::object());
    for (size_t index = 0; index < names.size(); ++index)
      append_cell(record, plain_text(names[index]), rows[row][index]);
  }
  return records;
}

// Columns as lists, or as objects keyed by row number: pandas' default.
Json transpose(const Json& columns) {
  Json records = Json::array();
  std::unordered_map<std::string, size_t> rows;
  for (const auto& column : columns.items()) {
    if (column.value().is_array() && column.value().size() != columns.front().size()) {
      refuse("column '{}' has {} values, expected {}", printable(column.key()),
             column.value().size(), columns.front().size());
    }
    for (const auto& cell : column.value().items()) {
      append_cell(records[rows.try_emplace(cell.key(), rows.size()).first->second], column.key(),
                  cell.value());
    }
  }
  return records;
}

// Whether an object of objects is one of columns. Its inner keys are then row numbers; or, with
// named rows, there are more inner keys than outer ones.
bool holds_columns(const Json& document) {
  const Json& first = document.front();
  if (first.is_array()) return true;
  const auto numbered = [](const Json& object) {
    return !object.empty() && parse_number(object.begin().key());
  };
  return numbered(first) || (!numbered(document) && first.size() > document.size());
}

Json records_of(const Json& document) {
  if (document.is_array()) {
    return !document.empty() && document.front().is_array()
               ? name_rows(document.front(), document, 1)
               : document;
  }
  if (document.contains("columns") && document["columns"].is_array() && document.contains("data") &&
      document["data"].is_array()) {
    return name_rows(document["columns"], document["data"], 0);
  }
  if (std::count_if(document.begin(), document.end(), is_list_of_objects) == 1) {
    return *std::find_if(document.begin(), document.end(), is_list_of_objects);  // {"runs": [...]}
  }
  if (document.empty() ||
      !std::all_of(document.begin(), document.end(), std::mem_fn(&Json::is_structured)))
    return Json::array({document});
  return holds_columns(document) ? transpose(document) : document;
}

Table parse_json_lines(std::string_view text) {
  TableBuilder builder;
  std::vector<size_t> lines;
  for (size_t line = 1; !text.empty(); ++line) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    if (const std::string_view record = trim(text.substr(0, end)); !record.empty()) {
      at_place(fmt::format("line {}", line), [&] { builder.add_row(parse_json(record)); });
      lines.push_back(line);
    }
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  Table table = builder.finish();
  table.lines = std::move(lines);
  return table;
}

}  // namespace

void push_json(Column& column, const Json& value) {
  const std::string text(trim(value.is_null() ? "" : plain_text(value)));
  column.push_text(text, parse_number(text).value_or(kMissing));
}

Table table_from_records(const Json& records) {
  TableBuilder builder;
  for (const Json& record : records) builder.add_row(record);
  return builder.finish();
}

Table parse_table(std::string_view bytes) {
  if (bytes.size() > limits::kTableBytes)
    refuse("a table may be at most {}", format_bytes(limits::kTableBytes));
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("PAR1"))
    refuse("found a spreadsheet, an archive or Parquet, expected text; export it as CSV");
  const std::string_view text = as_text(bytes);
  const std::string_view body = trim(text);
  if (!body.starts_with('{') &&
      !(body.starts_with('[') && trim(body.substr(1)).find_first_of("{[]") == 0))
    return parse_delimited_table(text);
  const std::string_view first_line = body.substr(0, body.find_first_of("\r\n"));
  const bool one_a_line = first_line.size() < body.size() && body.starts_with('{') &&
                          trim(first_line).ends_with('}') &&
                          trim(body.substr(first_line.size())).starts_with('{');
  return one_a_line ? parse_json_lines(text) : table_from_records(records_of(parse_json(text)));
}

Table read_table(const std::filesystem::path& path) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] { return parse_table(bytes.view); });
}

}  // namespace phdim
