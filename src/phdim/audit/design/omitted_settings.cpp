#include "phdim/audit/design/omitted_settings.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "phdim/core/error.hpp"

namespace phdim {
namespace {

// People choose numbers like 0.05, 300 and 128. Training does not.
bool is_round(double value) {
  int exponent = 0;
  if (std::isnan(value) || std::frexp(value, &exponent) == 0.5) return true;
  return std::abs(std::stod(fmt::format("{:.1e}", value)) - value) <=
         kFloat32Rounding * std::abs(value);
}

// Whether each cell has every level equally often, as it would in a grid.
bool crosses(const Factor& factor, const Partition& cells) {
  return std::ranges::all_of(cells.parts, [&](const Rows& cell) {
    const std::vector<Rows> levels = Partition::by(factor.codes, cell).parts;
    return std::ranges::all_of(levels, [&](const Rows& level) {
      return level.size() * factor.labels.size() == cell.size();
    });
  });
}

bool varies_within(const Factor& factor, const Partition& groups) {
  return std::ranges::any_of(groups.parts,
                             [&](const Rows& group) { return factor.varies_in(group); });
}

// Whole numbers in a row, or hundredths, are a count or a rounded measure sooner than a choice.
bool fills_a_scale(const Factor& factor) {
  constexpr size_t kFewestLevels = 4;
  if (factor.values.size() < kFewestLevels) return false;
  std::vector<double> steps(factor.values.size());
  std::adjacent_difference(factor.values.begin(), factor.values.end(), steps.begin());
  steps.erase(steps.begin());
  const double smallest = std::ranges::min(steps);
  const auto as_small =
      std::ranges::count_if(steps, [&](double step) { return step < 1.01 * smallest; });
  return 3 * as_small >= 2 * std::ssize(steps);
}

// What the named hyperparameters and seeds show of the design.
struct Layout {
  Partition cells;
  // The same seeds run through the cells, each once. Such a grid has no room for another setting,
  // so a number that varies in it is an outcome, such as the epochs before an early stop.
  bool is_whole_grid;
  bool tool_marks_settings;
};

bool looks_like_a_setting(const Column& column, const Factor& factor, const Roles& roles,
                          const Layout& layout) {
  constexpr size_t kMostUnnamedLevels = 12;
  const size_t levels = factor.labels.size();
  const size_t runs = factor.codes.size();
  const auto numbers =
      std::ranges::count_if(column.numbers, [](double number) { return !std::isnan(number); });
  const bool is_text = !factor.is_ordered() && 2 * numbers <= std::ssize(column.numbers);
  const auto blanks = factor.has_blank ? std::ranges::count(factor.codes, levels - 1) : 0;
  if (runs - blanks < 2) return false;     // a remark on one run
  if (is_text) return 2 * levels <= runs;  // with more, it names the runs
  if (roles.kind(column) == ColumnKind::kSetting && has_settings_prefix(column, roles.table))
    return true;
  if (layout.is_whole_grid || layout.tool_marks_settings) return false;
  if (roles.kind(column) == ColumnKind::kSetting) return true;
  const bool has_few_levels =
      levels <= kMostUnnamedLevels && 4 * levels <= runs && (!factor.has_blank || levels > 2);
  if (!factor.is_ordered() || !has_few_levels || names_a_result(column.name)) return false;
  return crosses(factor, layout.cells) ||
         (std::ranges::all_of(factor.values, is_round) && !fills_a_scale(factor));
}

}  // namespace

Columns omitted_settings(const Roles& roles, const Rows& rows, const AuditOptions& options) {
  const Partition cells = Partition::of_columns(roles.hyper, rows);
  const Partition seeds = Partition::of_columns(roles.labels, rows);
  std::vector<Factor> named;
  for (const Column* column : roles.hyper) named.push_back(Factor::of(*column, rows));
  // In a random search no two runs share a cell, and yet any further setting varies freely.
  const bool is_search = !has_replicates(cells) && !fills_a_grid(named, cells.parts.size());

  const bool each_seed_once =
      Partition::by(std::vector{&cells.of, &seeds.of}, first_rows(rows.size())).parts.size() ==
      rows.size();
  const bool seeds_recur = has_replicates(cells) && 2 * seeds.parts.size() <= rows.size();
  const Layout layout{cells, seeds_recur && each_seed_once,
                      std::ranges::any_of(roles.hyper, [&](const Column* column) {
                        return has_settings_prefix(*column, roles.table);
                      })};

  Columns omitted;
  for (const Column& column : roles.table.columns) {
    const ColumnKind kind = roles.kind(column);
    const bool may_be = options.settings
                            ? std::ranges::count(*options.settings, column.name) > 0
                            : kind == ColumnKind::kSetting || kind == ColumnKind::kOther;
    if (!may_be || !roles.is_free(column)) continue;
    const Factor factor = Factor::of(column, rows);
    if (factor.labels.size() < 2 || !(is_search || varies_within(factor, cells))) continue;
    // What follows from a seed that recurs is taken out with the seed's own effect.
    if (has_replicates(cells) && has_replicates(seeds) && !varies_within(factor, seeds)) continue;
    if (options.settings || looks_like_a_setting(column, factor, roles, layout))
      omitted.push_back(&column);
  }
  return omitted;
}

}  // namespace phdim
