#include "phdim/audit/design/omitted_settings.hpp"

#include <algorithm>
#include <cmath>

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

bool looks_like_a_setting(const Column& column, const Factor& factor, ColumnKind kind,
                          const Partition& cells) {
  constexpr size_t kMostUnnamedLevels = 12;
  const size_t levels = factor.labels.size();
  const size_t runs = factor.codes.size();
  const auto numbers =
      std::ranges::count_if(column.numbers, [](double number) { return !std::isnan(number); });
  const bool is_text = !factor.is_ordered() && 2 * numbers <= std::ssize(column.numbers);
  const auto blanks = factor.has_blank ? std::ranges::count(factor.codes, levels - 1) : 0;
  if (runs - blanks < 2) return false;     // a remark on one run
  if (is_text) return 2 * levels <= runs;  // with more, it names the runs
  if (kind == ColumnKind::kSetting) return true;
  return factor.is_ordered() && levels <= kMostUnnamedLevels && 4 * levels <= runs &&
         !names_a_result(column.name) && (!factor.has_blank || levels > 2) &&
         (std::ranges::all_of(factor.values, is_round) || crosses(factor, cells));
}

}  // namespace

Columns omitted_settings(const Roles& roles, const Rows& rows, const AuditOptions& options) {
  const Partition cells = Partition::of_columns(roles.hyper, rows);
  const Partition seeds = Partition::of_columns(roles.labels, rows);
  std::vector<Factor> named;
  for (const Column* column : roles.hyper) named.push_back(Factor::of(*column, rows));
  // In a random search no two runs share a cell, and yet any further setting varies freely.
  const bool is_search = !has_replicates(cells) && !fills_a_grid(named, cells.parts.size());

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
    if (options.settings || looks_like_a_setting(column, factor, kind, cells))
      omitted.push_back(&column);
  }
  return omitted;
}

}  // namespace phdim
