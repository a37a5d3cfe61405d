#include "phdim/core/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

Column Column::of(std::string name, const std::vector<double>& numbers) {
  Column column{std::move(name), {}, {}};
  for (const double number : numbers) column.push_number(number);
  return column;
}

void Column::push_number(double number) {
  push_text(std::isnan(number) ? "" : fmt::to_string(number), number);
}

void Column::push_text(std::string cell, double number) {
  text.push_back(std::move(cell));
  numbers.push_back(number);
}

std::optional<size_t> Column::first_word() const {
  for (size_t row = 0; row < text.size(); ++row) {
    if (std::isnan(numbers[row]) && !marks_missing_number(text[row])) return row;
  }
  return std::nullopt;
}

bool marks_missing_number(std::string_view cell) {
  constexpr std::array kMarks{"",     "nan",     "na",      "n/a",   "#n/a", "<na>", "null",
                              "none", "missing", "#div/0!", "#num!", "–",    "—"};
  return std::ranges::find(kMarks, fold_name(cell)) != kMarks.end();
}

bool names_an_index(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: ") || name == "...1";
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const Column& column : columns) names.push_back(column.name);
  return names;
}

const Column* Table::find(std::string_view name) const {
  const auto index = find_name(name, names());
  if (!index) return nullptr;
  const Column& found = columns[*index];
  for (const Column& other : columns) {
    if (&other != &found && other.name == found.name && other.text != found.text) {
      refuse("two different columns are named '{}'; rename one", printable(name));
    }
  }
  return &found;
}

const Column& Table::require(std::string_view name) const {
  return *find(columns[require_name(name, names(), "column")].name);
}

std::string Table::place(size_t row) const {
  return lines.empty() ? fmt::format("row {}", row + 1) : fmt::format("line {}", lines[row]);
}

const std::vector<double>& Table::numbers(const Column& column) const {
  if (const auto row = column.first_word()) {
    refuse("{}, column '{}': found '{}', expected a number", place(*row), printable(column.name),
           printable(column.text[*row]));
  }
  return column.numbers;
}

}  // namespace phdim
