// A table for people to read, and its four forms.
#pragma once

#include <string>
#include <vector>

#include "phdim/audit/statistics/findings.hpp"
#include "phdim/core/table.hpp"
#include "phdim/io/json.hpp"

namespace phdim {

struct Cell {
  std::string text;
  std::string detail;  // an interval or a p-value, in smaller type
  std::string remark;  // why there is no value
  std::string style;   // a class of the page's style sheet; "significant" is bold everywhere
  std::vector<std::pair<std::string, double>> numbers;  // for CSV, each with its column's suffix

  static Cell number(const Finding& finding);
  static Cell with_interval(const Finding& finding);
  static Cell with_p_value(const Finding& finding);
};

struct Sheet {
  std::string name;  // of its files
  std::vector<std::string> header;
  std::vector<std::vector<Cell>> rows;

  [[nodiscard]] std::string text() const;
  // For the page's templates.
  [[nodiscard]] Json json() const;
  // It needs the package booktabs.
  [[nodiscard]] std::string latex() const;
  // At full precision, with a column for each number of a cell.
  [[nodiscard]] Table table() const;
};

// Like "p = 0.012".
std::string p_value_text(double p_value, bool approximate = false);

// Breaks text at spaces, and indents all lines but the first.
std::string wrapped(std::string_view text, size_t width = 100);

}  // namespace phdim
