#include "phdim/audit/design/default_measures.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "phdim/audit/design/column_name.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// Finds the columns that the gap was computed from, whatever their names.
class GapParts {
 public:
  GapParts(const Rows& rows, const std::vector<double>& gaps) : rows_(rows), gaps_(gaps) {
    if (rows.empty()) return;
    const auto [low, high] = std::ranges::minmax(pick(gaps, rows));
    tolerance_ = 0.01 * (high - low);  // for the rounding of a printed table
  }

  [[nodiscard]] Columns among(const Columns& columns) const {
    constexpr size_t kFewestRows = 8;  // fewer can agree by chance
    Columns parts;
    if (rows_.size() < kFewestRows || tolerance_ == 0) return parts;
    for (const Column* first : columns) {
      const bool is_part = std::ranges::any_of(columns, [&](const Column* second) {
        return differ_by_the_gap(*first, *second, 1) || differ_by_the_gap(*first, *second, 0.01) ||
               differ_by_the_gap(*first, *second, 100);
      });
      if (is_part) parts.push_back(first);
    }
    return parts;
  }

 private:
  [[nodiscard]] bool differ_by_the_gap(const Column& first, const Column& second,
                                       double unit) const {
    return std::ranges::all_of(rows_, [&](uint32_t row) {
      const double difference = unit * std::abs(first.numbers[row] - second.numbers[row]);
      return std::abs(difference - std::abs(gaps_[row])) <= tolerance_;
    });
  }

  const Rows& rows_;
  const std::vector<double>& gaps_;
  double tolerance_ = 0;
};

// Whole numbers that rise from each row to the next, or that are named as the model, number runs.
bool numbers_the_runs(const Column& column, const Rows& rows) {
  const std::vector<double> values = pick(column.numbers, rows);
  if (!std::ranges::all_of(values, [](double value) { return value == std::floor(value); }))
    return false;
  const auto skips = [](double first, double second) { return second != first + 1; };
  constexpr size_t kFewestRows = 8;
  return ColumnName(column.name).is("model net network experiment") ||
         (rows.size() >= kFewestRows && std::ranges::adjacent_find(values, skips) == values.end());
}

bool is_constant_in(const Column& column, const Rows& rows) {
  std::vector<double> values = pick(column.numbers, rows);
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return rows.size() > 1 && std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
}

Note::Kind classify(const Column& column, ColumnKind kind, const Columns& gap_parts,
                    const Rows& rows) {
  if (kind == ColumnKind::kHeldOut) return Note::Kind::kHeldOutColumns;
  if (kind == ColumnKind::kGap) return Note::Kind::kGapColumns;
  if (kind == ColumnKind::kSetting) return Note::Kind::kSettingColumns;
  if (kind != ColumnKind::kOther || numbers_the_runs(column, rows))
    return Note::Kind::kBookkeepingColumns;
  if (has(gap_parts, &column)) return Note::Kind::kGapColumns;
  return is_constant_in(column, rows) ? Note::Kind::kConstantColumns : Note::Kind::kMeasuresChosen;
}

// A column of numbers with a stray word is noted, since it was probably meant as a measure.
Columns numeric_columns(const Roles& roles, Notes& notes) {
  Columns numeric;
  for (const Column& column : roles.table.columns) {
    if (!roles.is_free(column) || names_an_index(column.name) ||
        is_error_of_another(roles.table, column.name))
      continue;
    const auto numbers =
        std::ranges::count_if(column.numbers, [](double number) { return !std::isnan(number); });
    const std::optional<size_t> word = column.first_word();
    if (word && 2 * numbers > std::ssize(column.numbers) &&
        roles.kind(column) == ColumnKind::kOther)
      notes.push_back({.kind = Note::Kind::kWordInMeasure,
                       .columns = {column.name},
                       .word = column.text[*word],
                       .place = roles.table.place(*word)});
    if (!word && numbers > 0 && roles.table.find(column.name) == &column)
      numeric.push_back(&column);
  }
  return numeric;
}

}  // namespace

Columns default_measures(const Roles& roles, const Rows& rows, const std::vector<double>& gaps,
                         Notes& notes) {
  const Columns numeric = numeric_columns(roles, notes);
  const Columns gap_parts = GapParts(rows, gaps).among(numeric);
  std::map<Note::Kind, Columns> sorted;
  for (const Column* column : numeric)
    sorted[classify(*column, roles.kind(*column), gap_parts, rows)].push_back(column);
  if (!sorted.contains(Note::Kind::kMeasuresChosen))
    refuse(
        "the table has no column left to audit as a measure. Held-out scores, parts of the gap, "
        "settings, identifiers, times and constants are audited only if named in measures{}{}",
        numeric.empty() ? "" : ": ",
        printable(fmt::to_string(fmt::join(names_of(numeric), ", ")), 300));
  for (const auto& [kind, columns] : sorted) notes.push_back({kind, names_of(columns)});
  return sorted[Note::Kind::kMeasuresChosen];
}

}  // namespace phdim
