#include "phdim/measure/measure_columns.hpp"

#include <algorithm>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

MeasureColumns columns_of(const Measure& measure) {
  const std::string name(measure.name);
  if (!measure.is<Measure::OfPoints>() || measure.usual == Usual::kAlways)
    return {{name, &measure}};
  return {{name + "_euclidean", &measure}, {name + "_loss", &measure, true}};
}

void add_new(MeasureColumns& columns, const MeasureColumns& more) {
  for (const MeasureColumn& column : more) {
    if (std::ranges::count(columns, column) == 0) columns.push_back(column);
  }
}

MeasureColumns usual_columns(Usual usual) {
  MeasureColumns columns;
  for (const Measure& measure : all_measures()) {
    if (measure.usual == usual) add_new(columns, columns_of(measure));
  }
  return columns;
}

// Every name that may be given, and beside it the columns that it stands for.
struct Vocabulary {
  std::vector<std::string> names;
  std::vector<MeasureColumns> meanings;

  Vocabulary() {
    MeasureColumns baselines;
    for (const Measure& measure : all_measures()) {
      const MeasureColumns own = columns_of(measure);
      if (own.size() > 1) add(measure.name, own);
      for (const MeasureColumn& column : own) add(column.name, {column});
      if (measure.is_baseline()) add_new(baselines, own);
    }
    add(kAllBaselines, baselines);
  }

  void add(std::string_view name, const MeasureColumns& columns) {
    names.emplace_back(name);
    meanings.push_back(columns);
  }
};

}  // namespace

MeasureColumns columns_named(std::span<const std::string> names) {
  static const Vocabulary known;
  MeasureColumns columns;
  for (const std::string& name : names)
    add_new(columns, known.meanings[require_name(name, known.names, "measure")]);
  return columns;
}

bool names_history(std::span<const std::string> names) {
  return std::ranges::any_of(names, [](const std::string& name) {
    const MeasureColumns columns = columns_named({&name, 1});
    return columns.size() == 1 && columns.front().measure->need == Need::kHistory;
  });
}

MeasureColumns run_columns(std::span<const std::string> names, bool with_default) {
  MeasureColumns named = columns_named(names);
  const MeasureColumns always = usual_columns(Usual::kAlways);
  std::erase_if(named, [&](const auto& column) { return std::ranges::count(always, column) > 0; });
  MeasureColumns columns = with_default ? usual_columns(Usual::kByDefault) : MeasureColumns();
  add_new(columns, named);
  add_new(columns, always);
  std::stable_partition(columns.begin(), columns.end(),
                        [](const MeasureColumn& column) { return !column.measure->is_baseline(); });
  return columns;
}

}  // namespace phdim
