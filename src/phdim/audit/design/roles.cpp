#include "phdim/audit/design/roles.hpp"

#include <algorithm>

#include "phdim/audit/design/column_name.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

void add_once(Columns& columns, const Column* column) {
  if (column != nullptr && !has(columns, column)) columns.push_back(column);
}

Columns require_all(const Table& table, const std::vector<std::string>& names) {
  Columns columns;
  for (const std::string& name : names) add_once(columns, &table.require(name));
  return columns;
}

const Column* require_if_named(const Table& table, const std::string& name) {
  return name.empty() ? nullptr : &table.require(name);
}

const Column* first_named(const Columns& columns, std::string_view list) {
  const auto found = std::ranges::find_if(
      columns, [&](const Column* column) { return ColumnName(column->name).is(list); });
  return found == columns.end() ? nullptr : *found;
}

}  // namespace

bool has(const Columns& columns, const Column* column) {
  return std::ranges::count(columns, column) > 0;
}

std::vector<std::string> names_of(const Columns& columns) {
  std::vector<std::string> names;
  std::ranges::transform(columns, std::back_inserter(names), &Column::name);
  return names;
}

Roles::Roles(const Table& whole, const AuditOptions& options, Notes& notes)
    : table(whole),
      gap(require_all(table, options.gap)),
      hyper(require_all(table, options.hyper)),
      measures(require_all(table, options.measures)),
      controls(require_all(table, options.control)),
      within(require_if_named(table, options.within)),
      by(require_if_named(table, options.by)),
      sweep(require_if_named(table, options.sweep)) {
  if (gap.size() != options.gap.size())
    refuse("gap names the column '{}' twice", printable(options.gap.front()));
  for (const Column& column : table.columns) kinds_.push_back(kind_of(column, table));

  if (options.replicate != "seed") add_once(labels, require_if_named(table, options.replicate));
  for (const Column& column : table.columns) {
    if (kind(column) == ColumnKind::kReplicate && !has(measures, &column))
      add_once(labels, &column);
  }
  for (const Column* splits : {within, by, sweep}) {
    std::erase(labels, splits);
    add_once(hyper, splits);
  }
  for (const Column* label : labels) {
    if (std::erase(hyper, label) > 0)
      notes.push_back({Note::Kind::kReplicateLabels, {label->name}});
  }
}

ColumnKind Roles::kind(const Column& column) const {
  return kinds_[&column - table.columns.data()];
}

bool Roles::is_free(const Column& column) const {
  return !has(gap, &column) && !has(hyper, &column) && !has(measures, &column) &&
         !has(labels, &column);
}

Columns Roles::free_of_kind(ColumnKind wanted) const {
  Columns columns;
  for (const Column& column : table.columns) {
    if (kind(column) == wanted && is_free(column)) columns.push_back(&column);
  }
  return columns;
}

void Roles::choose_the_papers_test() {
  Columns others = hyper;
  std::erase_if(others,
                [&](const Column* column) { return column == by || has(controls, column); });
  if (within == nullptr) within = first_named(others, "batchsize bs batch");
  if (!controls.empty()) return;
  std::erase(others, within);
  const Column* rate = first_named(others, "learningrate lr rate");
  controls = rate != nullptr ? Columns{rate} : others;
}

}  // namespace phdim
