#include "phdim/audit/design/baselines.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/design/column_name.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

bool is_the_gap(const Roles& roles, const Column* column) { return roles.gap == Columns{column}; }

// The first column of such a name that varies, and that most runs have.
template <class IsNamed>
const Column* find_usable(const Roles& roles, const Rows& rows, const IsNamed& is_named) {
  for (const Column& column : roles.table.columns) {
    if (!is_named(ColumnName(column.name)) || column.first_word()) continue;
    if (has(roles.hyper, &column) || is_the_gap(roles, &column) ||
        roles.kind(column) == ColumnKind::kHeldOut)
      continue;
    std::vector<double> values = pick(column.numbers, rows);
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    if (2 * values.size() > rows.size() && !is_constant(values)) return &column;
  }
  return nullptr;
}

const Column* training_loss(const Roles& roles, const Rows& rows) {
  const Column* named = find_usable(roles, rows, [](const ColumnName& name) {
    return name.has("train training") && name.has("loss") &&
           name.has_only("train training loss final last mean epoch");
  });
  if (named != nullptr) return named;
  return find_usable(roles, rows, [](const ColumnName& name) {
    return name.has_only("loss");
  });  // as Keras has it
}

const Column* training_length(const Roles& roles, const Rows& rows) {
  for (const std::string_view list :
       {"steps nsteps numsteps trainsteps totalsteps iterations", "globalstep trainingiteration",
        "epoch epochstrained", "step"}) {
    if (const Column* found =
            find_usable(roles, rows, [&](const ColumnName& name) { return name.is(list); }))
      return found;
  }
  return nullptr;
}

}  // namespace

Columns baselines_of(const Roles& roles, const Rows& rows, const std::vector<std::string>& names) {
  Columns baselines;
  if (names.empty()) {
    baselines = {training_loss(roles, rows), training_length(roles, rows)};
    std::erase(baselines, nullptr);
  } else if (names.size() > 1 || fold_name(names.front()) != kNoBaseline) {
    for (const std::string& name : names) {
      const Column* column = &roles.table.require(name);
      if (is_the_gap(roles, column)) refuse("the gap '{}' cannot be a baseline", printable(name));
      if (!has(baselines, column)) baselines.push_back(column);
    }
  }
  return baselines;
}

}  // namespace phdim
