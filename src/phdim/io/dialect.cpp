#include "phdim/io/dialect.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include "phdim/core/error.hpp"
#include "phdim/core/table.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/records.hpp"

namespace phdim {
namespace {

using Records = std::vector<Record>;

Records first_records(std::string_view text, char separator) {
  constexpr size_t kMostRecords = 200;
  constexpr size_t kFewestRecords = 12;  // more than any title has
  constexpr size_t kEnoughBytes = 1 << 16;
  RecordReader reader(text, separator);
  Records records;
  for (Record record; records.size() < kMostRecords && reader.next(record);) {
    records.push_back(record);
    if (records.size() >= kFewestRecords && text.size() - reader.bytes_left() > kEnoughBytes) break;
  }
  return records;
}

size_t count_numbers(const Record& record) {
  return std::ranges::count_if(record.fields, [](std::string_view cell) {
    return parse_number(cell, DecimalMark::kPoint) || parse_number(cell, DecimalMark::kComma);
  });
}

// Cells with a letter of any script. A name has one, and "-", "$" and "(0.5)" do not.
size_t count_names(const Record& record) {
  return std::ranges::count_if(record.fields, [](std::string_view cell) {
    return !parse_number(cell) && std::ranges::any_of(cell, [](unsigned char letter) {
      return letter >= 0x80 || std::isalpha(letter) != 0;
    });
  });
}

bool holds_only_signs(const Record& record) {
  return std::ranges::all_of(record.fields, [](std::string_view cell) {
    return cell.find_first_not_of("-$%[]()/=") == std::string_view::npos;
  });
}

// The commonest number of fields among the records that hold a number, and how many have it.
std::pair<size_t, size_t> usual_width(const Records& records) {
  std::map<size_t, size_t> counts;
  for (const Record& record : records)
    counts[record.fields.size()] += count_numbers(record) > 0 ? 1 : 0;
  std::pair<size_t, size_t> usual;
  for (const auto& entry : counts) {
    if (entry.second >= usual.second) usual = entry;
  }
  return usual;
}

// The separator that cuts the most records alike. The comma comes late among equals, because it
// also cuts decimal commas.
char detect_separator(std::string_view text) {
  char best = ';';  // for a single column, whatever its decimal mark
  size_t best_count = 0;
  for (const char separator : {'\t', ';', '|', ',', ' '}) {
    if (text.substr(0, size_t{1} << 22).find(separator) == std::string_view::npos) continue;
    const auto [width, count] = usual_width(first_records(text, separator));
    if (width > 1 && count > best_count) {
      best = separator;
      best_count = count;
    }
  }
  const auto [single_width, single_count] = usual_width(first_records(text, ';'));
  return single_width == 1 && single_count > 2 * best_count ? ';' : best;
}

DecimalMark detect_decimal_mark(std::span<const Record> rows, char separator) {
  size_t points = 0;
  size_t commas = 0;
  for (const Record& row : rows) {
    for (const std::string_view cell : row.fields) {
      if (const auto mark = proven_decimal_mark(cell))
        ++(*mark == DecimalMark::kPoint ? points : commas);
    }
  }
  if (points + commas > 0) return commas > points ? DecimalMark::kComma : DecimalMark::kPoint;
  for (const Record& row : rows) {
    for (const std::string_view cell : row.fields) {
      if (separator != ',' && cell.find(',') != std::string_view::npos && parse_number(cell)) {
        refuse(
            "line {}: '{}' may have a decimal comma or a thousands separator; write it with a "
            "decimal point, or without the separator",
            row.line, printable(cell));
      }
    }
  }
  return DecimalMark::kPoint;
}

// pandas names the columns of a bare array 0, 1, 2, ..., with an empty name for its index.
// Without the index that could be a point, unless the other rows are not whole numbers.
bool is_numbered_header(const Record& record, const Record& next) {
  const size_t offset = record.fields.front().empty() ? 1 : 0;
  for (size_t index = offset; index < record.fields.size(); ++index) {
    if (record.fields[index] != std::to_string(index - offset)) return false;
  }
  const auto has_fraction = [](std::string_view cell) {
    return cell.find_first_of(".,") != std::string_view::npos;
  };
  return offset == 1 ||
         (record.fields.size() > 2 && std::ranges::all_of(next.fields, has_fraction));
}

std::vector<std::string> header_names(const Record& record, size_t width) {
  std::vector<std::string> names;
  for (const std::string_view field : record.fields) names.push_back(field_text(field));
  if (names.size() == width + 1 && names.front() == "#") names.erase(names.begin());
  if (names.front().starts_with("# ")) names.front().erase(0, 2);  // as numpy.savetxt writes it
  return names;
}

}  // namespace

Dialect detect_dialect(std::string_view text) {
  Dialect dialect;
  dialect.separator = detect_separator(text);
  const Records records = first_records(text, dialect.separator);
  if (records.empty()) refuse("the file is empty");
  dialect.width = usual_width(records).first;

  // Data starts at the first full row that has about as many numbers as rows usually have.
  std::vector<size_t> numbers;
  for (const Record& record : records) numbers.push_back(count_numbers(record));
  const size_t most_numbers = std::ranges::max(numbers);
  if (most_numbers == 0)
    refuse("found no numbers in the first {}", count_of(records.size(), "row"));
  size_t first = 0;
  while (first + 1 < records.size() && 2 * numbers[first] <= most_numbers) ++first;
  if (first + 1 < records.size() && is_numbered_header(records[first], records[first + 1])) ++first;

  // Of the rows above it, the header is the fullest; among equals, the one with most names.
  std::optional<size_t> header;
  const auto rank = [&](size_t index) {
    const bool fits = records[index].fields.size() == dialect.width;
    return std::tuple(2 * numbers[index] < dialect.width, fits, count_names(records[index]),
                      records[index].filled() - numbers[index]);
  };
  for (size_t index = 0; index < first; ++index) {
    const size_t width = records[index].fields.size();
    const size_t words = records[index].filled() - numbers[index];
    const bool numbered = is_numbered_header(records[index], records[index + 1]);
    const bool title = dialect.width > 1 && width == 1;
    if (title || width + 1 < dialect.width || (!numbered && 2 * words < dialect.width)) continue;
    if (!header || rank(index) >= rank(*header)) header = index;
  }
  if (header) {
    dialect.header = header_names(records[*header], dialect.width);
    dialect.header_is_short = dialect.header.size() + 1 == dialect.width;  // as R writes it
    if (dialect.header_is_short) dialect.header.insert(dialect.header.begin(), "");
    const size_t first_of_numbers = first;
    first = *header + 1;
    while (first < first_of_numbers && holds_only_signs(records[first])) ++first;  // units, rules
  } else {
    // Rows of numbers above are faulty data, to be refused rather than skipped as titles.
    while (first > 0 && 2 * numbers[first - 1] >= records[first - 1].filled()) --first;
  }
  dialect.first_data_line = records[first].line;
  dialect.decimal_mark = detect_decimal_mark(std::span(records).subspan(first), dialect.separator);
  return dialect;
}

}  // namespace phdim
