#include "phdim/study/results_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "phdim/audit/design/column_kind.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/table_file.hpp"

namespace phdim {
namespace {

using Names = std::vector<std::string>;

Names trainer_measures(const RunSettings& settings) {
  return names_where(settings.columns(), [](const Measure&) { return true; });
}

// One record as a flat row. A result that has a setting's name is kept as result_NAME.
Json row_of(const Plan& plan, const PlannedRun& run, const RunRecord& record, Names& numeric) {
  Json row = Json::object();
  for (const std::string& column : plan.columns) row[column] = run.settings.at(column);
  const auto add = [&](std::string name, const Json& value) {
    if (row.contains(name) && row[name] != value) name.insert(0, "result_");
    row[name] = value;
    return name;
  };
  add("status", name_of(record.status));
  add("gap", or_null(record.gap));
  Json columns = record.columns;
  if (!record.is_finished())
    columns["reason"] = fmt::format("{}; see runs/{}.log", record.reason(), run.id);
  for (const auto& item : columns.items()) {
    if (item.value().is_primitive() && item.key() != "accuracy_reason")
      add(item.key(), item.value());
  }
  for_each_leaf(record.measures, [&](const std::string& key, const Json& value) {
    if (value.is_array()) return;
    const std::string name = add(key, value);
    if (plan.own_trainer && value.is_number()) add_once(numeric, name);
  });
  row["run_id"] = run.id;
  return row;
}

// Where a trainer wrote a word for a measure, the run has no value. Its record keeps the word.
void drop_words(Column& column) {
  for (size_t row = 0; row < column.text.size(); ++row) {
    if (std::isnan(column.numbers[row])) column.text[row].clear();
  }
}

}  // namespace

Names trainer_columns(const RunSettings& settings) {
  Names names{"status",         "steps",         "train_loss", "test_loss",
              "train_accuracy", "test_accuracy", "gap",        "loss_gap"};
  for (const MeasureColumn& column : settings.columns()) {
    names.push_back(column.name);
    if (column.measure->has_status)
      names.insert(names.end(), {column.name + "_std_error", column.name + "_status"});
  }
  return names;
}

Results Results::gather(const Plan& plan, const Folder& folder) {
  Results results;
  const RunSettings readout = readout_settings(plan.runs.at(0).settings);
  Names names = plan.columns;
  for (const std::string& name :
       plan.own_trainer ? Names{"status", "gap"} : trainer_columns(readout))
    add_once(names, name);
  if (!plan.own_trainer) results.measures = trainer_measures(readout);
  std::vector<Json> rows;
  for (const PlannedRun& run : plan.runs) {
    const std::optional<RunRecord> record = folder.record(run);
    if (!record) continue;
    rows.push_back(row_of(plan, run, *record, results.measures));
    for (const auto& item : rows.back().items()) add_once(names, item.key());
  }
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name != "run_id"; });
  for (const std::string& name : names) {
    Column& column = results.table.columns.emplace_back(Column{name});
    for (const Json& row : rows) push_json(column, row.value(name, Json()));
    const bool is_measure = std::ranges::count(results.measures, name) > 0 ||
                            std::ranges::count(plan.audit.measures, name) > 0;
    if (is_measure && std::ranges::count(plan.columns, name) == 0) drop_words(column);
  }
  std::erase_if(results.measures,
                [&](const std::string& name) { return is_error_of_another(results.table, name); });
  return results;
}

}  // namespace phdim
