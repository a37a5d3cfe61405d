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
  // The loss of a whole epoch comes before that of one batch, or the best so far.
  for (const std::string_view words :
       {"train training tr loss ce nll final last mean avg average epoch total",
        "train training tr loss ce nll step batch running best min"}) {
    const auto is_named = [&](const ColumnName& name) {
      return name.has("train training tr") && name.has("loss ce nll") && name.has_only(words);
    };
    if (const Column* found = find_usable(roles, rows, is_named)) return found;
  }
  return find_usable(roles, rows, [](const ColumnName& name) {
    return name.has_only("loss");
  });  // as Keras has it
}

const Column* training_length(const Roles& roles, const Rows& rows) {
  for (const std::string_view list :
       {"steps nsteps numsteps trainsteps totalsteps iterations", "globalstep trainingiteration",
        "epoch epochs epochstrained stoppedepoch", "step"}) {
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
