#include "phdim/audit/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

using Columns = ColumnRoles::Columns;

bool has(const Columns& columns, const Column* column) {
  return std::ranges::count(columns, column) > 0;
}

Columns require_all(const Table& table, const std::vector<std::string>& names) {
  Columns columns;
  for (const std::string& name : names) {
    if (const Column* column = &table.require(name); !has(columns, column))
      columns.push_back(column);
  }
  return columns;
}

// Also behind a prefix, as in config.lr or params/batch_size.
const Column* with_usual_name(const Columns& columns, const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(columns, [&](const Column* column) {
    return find_name(column->name.substr(column->name.find_last_of("./") + 1), names).has_value();
  });
  return found == columns.end() ? nullptr : *found;
}

void note_test_scores(std::vector<std::string> names, std::vector<std::string>& notes) {
  std::erase_if(names, [](const std::string& name) {
    const std::string folded = fold_name(name);
    return !folded.starts_with("test") && !folded.ends_with("gap");
  });
  if (!names.empty())
    notes.push_back(
        fmt::format("What is computed on the test set follows the gap by construction: {}.",
                    fmt::join(names, ", ")));
}

void take_other_numeric_columns(const Table& table, ColumnRoles& roles,
                                std::vector<std::string>& notes) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (names_an_index(column.name) || has(roles.gap, &column) || has(roles.hyper, &column) ||
        &column == roles.seed || is_error_of_another(table, column.name))
      continue;
    const auto numbers = static_cast<size_t>(
        std::ranges::count_if(column.numbers, [](double number) { return !std::isnan(number); }));
    if (const auto word = column.first_word()) {
      if (2 * numbers > table.rows())
        notes.push_back(fmt::format("{} is not taken as a measure: {} has '{}'.", column.name,
                                    table.place(*word), printable(column.text[*word])));
    } else if (numbers > 0 && table.find(column.name) == &column) {
      roles.measures.push_back(&column);
      names.push_back(column.name);
    }
  }
  if (names.empty()) refuse("the table has no numeric column left to audit as a measure");
  notes.push_back(
      fmt::format("Every other numeric column is taken as a measure: {}.", fmt::join(names, ", ")));
  note_test_scores(names, notes);
}

}  // namespace

bool is_error_of_another(const Table& table, std::string_view name) {
  constexpr std::string_view kEnding = "_std_error";
  return name.ends_with(kEnding) &&
         table.find(name.substr(0, name.size() - kEnding.size())) != nullptr;
}

ColumnRoles ColumnRoles::assign(const Table& table, const AuditOptions& options,
                                std::vector<std::string>& notes) {
  options.validate();
  const auto named = [&](const std::string& name) {
    return name.empty() ? nullptr : &table.require(name);
  };
  ColumnRoles roles{require_all(table, options.gap),
                    require_all(table, options.hyper),
                    require_all(table, options.measures),
                    require_all(table, options.control),
                    named(options.within),
                    named(options.by),
                    named(options.sweep)};
  if (roles.gap.size() != options.gap.size())
    refuse("gap names the column '{}' twice", printable(options.gap.front()));
  Columns all;
  for (const Column& column : table.columns) all.push_back(&column);
  roles.seed = options.replicate.empty() || options.replicate == "seed"
                   ? with_usual_name(all, {"seed", "random_seed"})
                   : named(options.replicate);
  if (roles.seed != nullptr && roles.seed == roles.by) roles.seed = nullptr;
  if (std::erase(roles.hyper, roles.seed) > 0)
    notes.push_back(roles.seed->name +
                    " labels replicates, so it is not taken as a hyperparameter.");

  Columns held_fixed = roles.controls;
  held_fixed.insert(held_fixed.end(), {roles.within, roles.by, roles.sweep});
  for (const Column* column : held_fixed) {
    if (column != nullptr && !has(roles.hyper, column)) roles.hyper.push_back(column);
  }
  Columns free = roles.hyper;
  std::erase_if(free, [&](const Column* column) {
    return column == roles.by || has(roles.controls, column);
  });
  if (roles.within == nullptr) roles.within = with_usual_name(free, {"batch_size", "bs", "batch"});
  if (roles.controls.empty()) {
    std::erase(free, roles.within);
    const Column* rate = with_usual_name(free, {"learning_rate", "lr", "rate"});
    roles.controls = rate != nullptr ? Columns{rate} : free;
  }
  if (roles.measures.empty()) take_other_numeric_columns(table, roles, notes);
  return roles;
}

}  // namespace phdim
