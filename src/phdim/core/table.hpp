#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace phdim {

inline constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

// A cell keeps its text beside its number, since only an audit knows which of the two it needs.
struct Column {
  std::string name;
  std::vector<std::string> text;  // empty where the cell is empty
  std::vector<double> numbers;    // NaN where the text is no number

  static Column of(std::string name, const std::vector<double>& numbers);
  void push_number(double number);
  void push_text(std::string cell, double number = kMissing);

  // The first row that holds a word: neither a number nor a mark for a missing one.
  [[nodiscard]] std::optional<size_t> first_word() const;
};

// Whether a cell is empty or one of the usual marks for a missing number (NaN, NA, null, None).
bool marks_missing_number(std::string_view cell);

// Whether a column's name is what pandas or R give to row numbers.
bool names_an_index(std::string_view name);

struct Table {
  std::vector<Column> columns;
  std::vector<size_t> lines;  // each row's line in its file, if it came from one

  [[nodiscard]] size_t rows() const { return columns.empty() ? 0 : columns.front().text.size(); }
  [[nodiscard]] std::vector<std::string> names() const;
  // Names match in any letter case. require() refuses an unknown one and suggests the nearest.
  [[nodiscard]] const Column* find(std::string_view name) const;
  [[nodiscard]] const Column& require(std::string_view name) const;
  // "line 7" or "row 6", for messages.
  [[nodiscard]] std::string place(size_t row) const;
  // The numbers of a column, refusing one that holds a word.
  [[nodiscard]] const std::vector<double>& numbers(const Column& column) const;
};

}  // namespace phdim
