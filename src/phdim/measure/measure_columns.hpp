// From the names that users give to the columns of one training run.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "phdim/measure/measure_list.hpp"

namespace phdim {

struct MeasureColumn {
  std::string name;
  const Measure* measure = nullptr;
  bool of_losses = false;  // a measure of points reads either the weights or the losses

  bool operator==(const MeasureColumn&) const = default;
};
using MeasureColumns = std::vector<MeasureColumn>;

// A measure of points gives NAME_euclidean, of the weights, and NAME_loss; either may be named
// alone. "model" gives all the baselines. Refuses an unknown name.
MeasureColumns columns_named(std::span<const std::string> names);

// Those, with the ones that are always given. The default ones come first if `with_default`.
MeasureColumns run_columns(std::span<const std::string> names, bool with_default);

// Whether a measure of the training's history is asked for by its own name, not as part of "model".
bool names_history(std::span<const std::string> names);

// The names of the columns whose measure passes `test`.
template <class Test>
std::vector<std::string> names_where(const MeasureColumns& columns, Test test) {
  std::vector<std::string> names;
  for (const MeasureColumn& column : columns) {
    if (std::invoke(test, *column.measure)) names.push_back(column.name);
  }
  return names;
}

}  // namespace phdim
