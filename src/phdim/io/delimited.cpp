#include "phdim/io/delimited.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/dialect.hpp"
#include "phdim/io/records.hpp"

namespace phdim {
namespace {

constexpr std::string_view kFormulaStarts = "=+-@\t\r";

// Calls `take` with each data row, cut to `width` fields.
template <class Take>
void for_each_row(std::string_view text, const Dialect& dialect, size_t width, const Take& take) {
  RecordReader reader(text, dialect.separator);
  for (Record record; reader.next(record);) {
    auto& fields = record.fields;
    if (record.line < dialect.first_data_line) continue;
    if (std::ranges::equal(fields, dialect.header)) continue;  // files joined end to end
    const bool is_comment =
        fields.front().starts_with('#') && (fields.size() != dialect.width || record.filled() == 1);
    if (is_comment) continue;
    while (fields.size() > width && fields.back().empty()) fields.pop_back();
    if (fields.size() != width) {
      refuse("line {}: found {}, expected {} ('{}')", record.line, count_of(fields.size(), "field"),
             width,
             printable({fields.front().data(), fields.back().data() + fields.back().size()}, 40));
    }
    take(record);
  }
}

// Undoes what csv_field() does to text that looks like a formula.
std::string cell_text(std::string text) {
  if (text.size() > 1 && text[0] == '\'' && kFormulaStarts.find(text[1]) != std::string_view::npos)
    text.erase(0, 1);
  return text;
}

std::string csv_field(std::string text, bool is_number) {
  if (is_number) return text;
  if (!text.empty() && kFormulaStarts.find(text.front()) != std::string_view::npos)
    text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

// The fields in a row, without those that trailing separators add.
size_t point_width(std::string_view text, const Dialect& dialect) {
  RecordReader reader(text, dialect.separator);
  size_t width = 0;
  Record record;
  for (int seen = 0; seen < 3 && reader.next(record);) {
    if (record.line < dialect.first_data_line) continue;
    while (record.fields.back().empty()) record.fields.pop_back();
    width = std::max(width, record.fields.size());
    ++seen;
  }
  return std::min(width, dialect.width);
}

}  // namespace

Table parse_delimited_table(std::string_view text) {
  Dialect dialect = detect_dialect(text);
  if (dialect.header.empty())
    refuse("line {}: found numbers, expected a header that names the columns above them",
           dialect.first_data_line);
  Table table;
  for (const std::string& name : dialect.header) table.columns.push_back({cell_text(name), {}, {}});
  while (table.columns.size() > dialect.width && table.columns.back().name.empty())
    table.columns.pop_back();
  const size_t width = table.columns.size();
  // A header one short of the rows means R's row names, unless the rows just end in a separator.
  bool last_is_empty = true;
  for_each_row(text, dialect, width, [&](const Record& record) {
    table.lines.push_back(record.line);
    if (table.lines.size() > limits::kTableRows ||
        table.lines.size() * width > limits::kTableCells) {
      refuse("line {}: a table may have at most {} rows and {} cells", record.line,
             limits::kTableRows, limits::kTableCells);
    }
    for (size_t index = 0; index < width; ++index) {
      const std::string_view cell = record.fields[index];
      table.columns[index].push_text(cell_text(field_text(cell)),
                                     parse_number(cell, dialect.decimal_mark).value_or(kMissing));
    }
    last_is_empty = last_is_empty && record.fields.back().empty();
  });
  if (dialect.header_is_short && last_is_empty) {
    for (size_t index = 1; index < width; ++index)
      table.columns[index - 1].name = table.columns[index].name;
    table.columns.pop_back();
  }
  return table;
}

MatrixView parse_delimited_points(std::string_view text, std::vector<std::string>* names) {
  const Dialect dialect = detect_dialect(text);
  const size_t width = point_width(text, dialect);
  const bool header_fits =
      !dialect.header.empty() && !(dialect.header_is_short && width < dialect.width);
  const size_t skipped = header_fits && width > 1 && names_an_index(dialect.header.front()) ? 1 : 0;
  if (names != nullptr && !dialect.header.empty()) {
    *names = dialect.header;
    if (!header_fits || skipped > 0) names->erase(names->begin());
    names->resize(width - skipped);
  }
  std::vector<double> values;
  size_t rows = 0;
  for_each_row(text, dialect, width, [&](const Record& record) {
    if (++rows > limits::kPoints)
      refuse("line {}: there may be at most {} points", record.line, limits::kPoints);
    for (size_t index = skipped; index < width; ++index) {
      const auto value = parse_number(record.fields[index], dialect.decimal_mark);
      if (!value || !std::isfinite(*value)) {
        refuse("line {} (row {}), column {}: found '{}', expected a finite number", record.line,
               rows, index + 1, printable(record.fields[index]));
      }
      values.push_back(*value);
    }
  });
  return MatrixView::owning(std::move(values), width - skipped);
}

std::string to_csv(const Table& table) {
  std::string csv;
  for (const Column& column : table.columns) csv += csv_field(column.name, false) + ',';
  for (size_t row = 0; row < table.rows(); ++row) {
    csv.back() = '\n';
    for (const Column& column : table.columns)
      csv += csv_field(column.text[row], !std::isnan(column.numbers[row])) + ',';
  }
  if (!csv.empty()) csv.back() = '\n';
  return csv;
}

}  // namespace phdim
