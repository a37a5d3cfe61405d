#include "train/data/own_table.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cmath>
#include <map>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "train/data/summary_rows.hpp"

namespace phdim {
namespace {

// Numbers the distinct texts of a column's `rows` in alphabetical order.
std::map<std::string, size_t> levels_of(const Table& table, const Column& column,
                                        const std::vector<size_t>& rows) {
  std::map<std::string, size_t> levels;
  for (const size_t row : rows) levels[column.text[row]];
  const auto numbers =
      std::ranges::count_if(rows, [&](size_t row) { return !std::isnan(column.numbers[row]); });
  if (2 * static_cast<size_t>(numbers) > rows.size())
    static_cast<void>(table.numbers(column));  // a stray word
  if (levels.size() > std::min(kMostLevels, rows.size() / 2)) {
    refuse("column '{}' has {} different texts, too many for categories; remove it",
           printable(column.name), levels.size());
  }
  size_t next = 0;
  for (auto& level : levels) level.second = next++;
  return levels;
}

// Fewer marks than among numbers, since "none" and "-" are often classes.
void blank_missing_classes(Column& target) {
  constexpr std::array kMarks{"na", "n/a", "#n/a", "<na>", "nan", "null", "?"};
  for (std::string& cell : target.text) {
    if (std::ranges::count(kMarks, boost::to_lower_copy(cell)) > 0) cell.clear();
  }
}

// Gives classes that differ only in letter case their commonest spelling.
void merge_spellings(Column& target, std::vector<std::string>& notes) {
  std::map<std::string, std::map<std::string, size_t>> classes;
  for (const std::string& cell : target.text) {
    if (!cell.empty()) ++classes[boost::to_lower_copy(cell)][cell];
  }
  if (classes.size() < 2) return;     // then case is all that tells them apart, as in AA, Aa and aa
  constexpr size_t kMostAnswers = 3;  // more single letters are an alphabet, where a is not A
  for (const auto& [lower, spellings] : classes) {
    if (lower.size() == 1 && classes.size() > kMostAnswers) continue;
    const std::string& usual = std::ranges::max_element(spellings, {}, [](const auto& entry) {
                                 return entry.second;
                               })->first;
    for (const auto& spelling : spellings) {
      if (spelling.first == usual) continue;
      std::ranges::replace(target.text, spelling.first, usual);
      notes.push_back(fmt::format("the target '{}' is taken as '{}'", printable(spelling.first),
                                  printable(usual)));
    }
  }
}

// Leaves out row numbers, and columns that hold nothing.
void remove_unused_columns(Table& table, const std::string& target,
                           std::vector<std::string>& notes) {
  std::erase_if(table.columns, [&](const Column& column) {
    if (column.name != target && names_an_index(column.name)) return true;
    if (!std::ranges::all_of(column.text, marks_missing_number)) return false;
    if (column.name == target) refuse("the target '{}' is empty in every row", printable(target));
    notes.push_back(fmt::format("the empty column '{}' is left out", printable(column.name)));
    return true;
  });
}

std::vector<size_t> complete_rows(const Table& table, std::vector<std::string>& notes) {
  std::vector<bool> complete(table.rows(), true);
  for (const Column& column : table.columns) {
    const bool is_text = column.first_word().has_value();
    size_t empty = 0;
    for (size_t row = 0; row < table.rows(); ++row) {
      if (is_text ? !column.text[row].empty() : std::isfinite(column.numbers[row])) continue;
      complete[row] = false;
      ++empty;
    }
    if (2 * empty > table.rows())
      notes.push_back(fmt::format("the column '{}' is mostly empty; remove it to keep its rows",
                                  printable(column.name)));
  }
  std::vector<size_t> rows;
  for (size_t row = 0; row < table.rows(); ++row) {
    if (complete[row]) rows.push_back(row);
  }
  if (rows.empty()) refuse("every row has an empty cell; remove the columns that are mostly empty");
  if (rows.size() < table.rows())
    notes.push_back(count_of(table.rows() - rows.size(), "row") + " with an empty cell left out");
  return rows;
}

}  // namespace

bool read_samples_of_table(Table table, const std::string& target, RawData& data) {
  if (target.empty())
    refuse("name the column to predict, as target = \"{}\"",
           printable(table.columns.empty() ? "" : table.columns.back().name));
  const std::string target_name = table.require(target).name;
  remove_summary_rows(table, data.notes);
  remove_unused_columns(table, target_name, data.notes);
  Column& targets = *std::ranges::find(table.columns, target_name, &Column::name);
  if (targets.first_word()) {
    blank_missing_classes(targets);
    merge_spellings(targets, data.notes);
  }
  const std::vector<size_t> rows = complete_rows(table, data.notes);

  // Feature by feature; a text column gives one feature for each of its levels.
  std::vector<double> features;
  for (const Column& column : table.columns) {
    const bool is_text = column.first_word().has_value();
    const auto levels = is_text ? levels_of(table, column, rows) : std::map<std::string, size_t>();
    if (&column == &targets) {
      for (const size_t row : rows) {
        data.train.targets.push_back(is_text ? static_cast<double>(levels.at(column.text[row]))
                                             : column.numbers[row]);
      }
    } else if (is_text) {
      for (const auto& level : levels) {
        for (const size_t row : rows) features.push_back(column.text[row] == level.first ? 1 : 0);
      }
    } else {
      for (const size_t row : rows) features.push_back(column.numbers[row]);
    }
  }
  MatrixView& inputs = data.train.inputs;
  inputs = MatrixView::owning(std::move(features), rows.size());
  std::swap(inputs.rows, inputs.columns);
  std::swap(inputs.row_stride, inputs.column_stride);
  data.shape = {inputs.columns};
  return targets.first_word().has_value();
}

}  // namespace phdim
