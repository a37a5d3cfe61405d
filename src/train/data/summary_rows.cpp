#include "train/data/summary_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// A cell such as "Total", which is no level of its column, since no other row has it.
bool is_labelled(const Table& table, size_t row) {
  constexpr std::array kLabels{"total", "totals", "grandtotal", "sum", "mean", "average"};
  return std::ranges::any_of(table.columns, [&](const Column& column) {
    std::string label = fold_name(column.text[row]);
    if (label.ends_with(':')) label.pop_back();
    return std::ranges::count(kLabels, label) > 0 &&
           std::ranges::count(column.text, column.text[row]) == 1;
  });
}

// Half a unit of the last decimal that a cell shows.
double rounding_of_cell(const std::string& cell) {
  const size_t mark = cell.find_last_of(".,");
  const size_t decimals = mark == std::string::npos ? 0 : cell.size() - mark - 1;
  return 0.5 * std::pow(0.1, decimals);
}

// At least half of its numbers are their columns' sums, and one is far beyond any sample's.
bool holds_sums(const Table& table, size_t row) {
  constexpr double kFarBeyond = 3;
  constexpr double kSlack = 1e-3;  // the other cells may have been rounded after they were added
  size_t numbers = 0;
  size_t sums = 0;
  bool stands_out = false;
  for (const Column& column : table.columns) {
    const double cell = column.numbers[row];
    if (!std::isfinite(cell) || cell == 0 || names_an_index(column.name)) continue;
    double sum = 0;
    double largest = 0;
    for (size_t other = 0; other < table.rows(); ++other) {
      if (other == row || !std::isfinite(column.numbers[other])) continue;
      sum += column.numbers[other];
      largest = std::max(largest, std::abs(column.numbers[other]));
    }
    ++numbers;
    if (std::abs(cell - sum) > kSlack * std::abs(sum) + rounding_of_cell(column.text[row]))
      continue;
    ++sums;
    stands_out = stands_out || std::abs(cell) > kFarBeyond * largest;
  }
  return stands_out && 2 * sums >= numbers;
}

bool remove_if_summary(Table& table, size_t row, std::vector<std::string>& notes) {
  if (!is_labelled(table, row) && !holds_sums(table, row)) return false;
  notes.push_back(table.place(row) + " sums up the other rows, and is left out");
  const auto erase = [&](auto& cells) { cells.erase(cells.begin() + static_cast<ptrdiff_t>(row)); };
  for (Column& column : table.columns) {
    erase(column.text);
    erase(column.numbers);
  }
  if (!table.lines.empty()) erase(table.lines);
  return true;
}

}  // namespace

void remove_summary_rows(Table& table, std::vector<std::string>& notes) {
  constexpr int kMostRows = 4;
  for (int removed = 0; removed < kMostRows && table.rows() > 1; ++removed) {
    if (!remove_if_summary(table, table.rows() - 1, notes) && !remove_if_summary(table, 0, notes))
      return;
  }
}

}  // namespace phdim
