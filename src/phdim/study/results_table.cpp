#include "phdim/study/results_table.hpp"

#include <algorithm>

#include "phdim/audit/columns.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/table_file.hpp"

namespace phdim {
namespace {

using Names = std::vector<std::string>;

Names trainer_measures(const RunSettings& settings) {
  Names names = settings.columns();
  names.emplace_back("lr_batch_ratio");
  return names;
}

// One record as a flat row. A result that has a setting's name is kept as result_NAME.
Json row_of(const Plan& plan, const PlannedRun& run, const Json& record, Names& measures) {
  Json row = Json::object();
  for (const std::string& column : plan.columns) row[column] = run.settings.at(column);
  const auto add = [&](std::string name, const Json& value) {
    if (row.contains(name) && row[name] != value) name.insert(0, "result_");
    row[name] = value;
    return name;
  };
  for (const auto& item : record.items()) {
    if (item.value().is_primitive() && item.key() != "format" && item.key() != "id" &&
        item.key() != "accuracy_reason")
      add(item.key(), item.value());
  }
  for_each_leaf(record.at("measures"), [&](const std::string& key, const Json& value) {
    if (value.is_array()) return;
    const std::string name = add(key, value);
    if (plan.own_trainer && value.is_number()) add_once(measures, name);
  });
  row["run_id"] = run.id;
  return row;
}

}  // namespace

Names trainer_columns(const RunSettings& settings) {
  Names names{"status",         "steps",         "train_loss", "test_loss",
              "train_accuracy", "test_accuracy", "gap",        "loss_gap"};
  for (const std::string& measure : trainer_measures(settings)) {
    names.push_back(measure);
    if (measure.starts_with("ph_dimension"))
      names.insert(names.end(), {measure + "_std_error", measure + "_status"});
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
    const std::optional<Json> record = folder.record(run);
    if (!record) continue;
    for (const auto& item : rows.emplace_back(row_of(plan, run, *record, results.measures)).items())
      add_once(names, item.key());
    const Json program =
        record->value("versions", Json::object()).value("program", Json(plan.program));
    results.from_other_program += program != plan.program ? 1 : 0;
  }
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name != "run_id"; });
  for (const std::string& name : names) {
    Column& column = results.table.columns.emplace_back(Column{name});
    for (const Json& row : rows) push_json(column, row.value(name, Json()));
  }
  std::erase_if(results.measures,
                [&](const std::string& name) { return is_error_of_another(results.table, name); });
  return results;
}

}  // namespace phdim
