#include "phdim/audit/design/runs.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/design/baselines.hpp"
#include "phdim/audit/design/default_measures.hpp"
#include "phdim/audit/design/gap.hpp"
#include "phdim/audit/design/omitted_settings.hpp"
#include "phdim/audit/design/replicates.hpp"
#include "phdim/audit/design/rows.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// Leaves one row for each run. Settings that were left out of `hyper` join it on the way.
Rows choose_runs(Roles& roles, const std::vector<double>& gaps, const AuditOptions& options,
                 Notes& notes) {
  Rows rows = finished_rows(roles, gaps, options.converged_only, notes);
  remove_copies(rows, roles, notes);
  // Epochs go first where they can, since a scheduled rate would pass for a setting.
  keep_last_epochs(rows, roles, notes);
  if (const Columns omitted = omitted_settings(roles, rows, options); !omitted.empty()) {
    roles.hyper.insert(roles.hyper.end(), omitted.begin(), omitted.end());
    notes.push_back({Note::Kind::kSettingsHeldFixed, names_of(omitted)});
    if (roles.hyper.size() > limits::kHyperparameters)
      refuse("the runs differ in {} settings, such as '{}', expected at most {}",
             roles.hyper.size(), printable(omitted.front()->name), limits::kHyperparameters);
  }
  if (const Column* counter = keep_last_epochs(rows, roles, notes))
    refuse(
        "the table has a row for each '{}' of a run, and no column that tells the runs apart; "
        "keep each run's last row",
        printable(counter->name));
  remove_reruns(rows, roles, notes);
  return rows;
}

void note_levels(const Factor& factor, Note::Kind kind, const std::string& subject, Notes& notes) {
  for (uint32_t level = 0; level < factor.labels.size(); ++level) {
    const bool is_blank = factor.has_blank && level + 1 == factor.labels.size();
    if (is_blank || factor.labels[level] == "ok") continue;
    const auto count = static_cast<size_t>(std::ranges::count(factor.codes, level));
    notes.push_back(
        {.kind = kind, .columns = {subject}, .count = count, .word = factor.labels[level]});
  }
}

Series finite_series(const Table& table, const Column& column, const Rows& rows,
                     Note::Kind if_missing, Notes& notes) {
  Series series{column.name, pick(table.numbers(column), rows)};
  std::ranges::replace_if(
      series.values, [](double value) { return std::isinf(value); }, kMissing);
  const auto missing =
      std::ranges::count_if(series.values, [](double value) { return std::isnan(value); });
  if (missing > 0) notes.push_back({if_missing, {column.name}, static_cast<size_t>(missing)});
  return series;
}

Series measure_series(const Table& table, const Column& column, const Rows& rows, Notes& notes) {
  Series series = finite_series(table, column, rows, Note::Kind::kMissingValues, notes);
  if (const Column* status = table.find(column.name + "_status")) {
    Factor levels = Factor::of(*status, rows);
    note_levels(levels, Note::Kind::kDoubtfulValues, column.name, notes);
    if (levels.labels.size() > 1) series.status = std::move(levels);
  }
  return series;
}

// Among numbers, a word that recurs is a level, such as batch_size = full. A lone one is a slip.
void check_words_among_numbers(const Table& table, const Column& column, const Rows& rows,
                               Notes& notes) {
  constexpr size_t kFewestToTell = 20;
  const auto is_number = [&](uint32_t row) { return !std::isnan(column.numbers[row]); };
  Rows words = rows;
  std::erase_if(words, [&](uint32_t row) { return is_number(row) || is_blank(column, row); });
  if (words.empty() || std::ranges::none_of(rows, is_number)) return;
  const std::string place = table.place(words.front());
  const std::string word = printable(column.text[words.front()]);
  if (words.size() == 1 && rows.size() >= kFewestToTell)
    refuse("{}, column '{}': found '{}', expected a number as in every other row", place,
           printable(column.name), word);
  notes.push_back(
      {.kind = Note::Kind::kWordInSetting, .columns = {column.name}, .word = word, .place = place});
}

// A word that stands once, where the others recur often, may be a slip of the pen.
void note_lone_word(const Table& table, const Factor& factor, const Rows& rows, Notes& notes) {
  constexpr size_t kRunsForEachLevel = 5;
  if (factor.is_ordered() || kRunsForEachLevel * factor.labels.size() > rows.size()) return;
  for (const Rows& level : Partition::by(factor.codes, first_rows(rows.size())).parts) {
    if (level.size() > 1) continue;
    notes.push_back({.kind = Note::Kind::kLoneLevel,
                     .columns = {factor.name},
                     .word = factor.labels[factor.codes[level.front()]],
                     .place = table.place(rows[level.front()])});
  }
}

void read_hyperparameters(Runs& runs, const Roles& roles, const Rows& rows,
                          const AuditOptions& options) {
  for (const Column* column : roles.hyper) {
    check_words_among_numbers(roles.table, *column, rows, runs.notes);
    const size_t place = runs.hyper.size();
    const size_t levels = runs.hyper.emplace_back(Factor::of(*column, rows)).labels.size();
    note_lone_word(roles.table, runs.hyper.back(), rows, runs.notes);
    const bool asked_to_split =
        column == roles.by || (column == roles.within && !options.within.empty());
    if (asked_to_split && levels > limits::kGroups)
      refuse("'{}' has {} levels, expected at most {} to split the table by",
             printable(column->name), levels, limits::kGroups);
    if (column == roles.within && (asked_to_split || (levels > 1 && levels <= limits::kGroups)))
      runs.within = place;
    if (column == roles.by) runs.by = place;
    if (column == roles.sweep) runs.sweep = place;
  }
  for (const Column* column : roles.controls) runs.controls.push_back(Factor::of(*column, rows));
}

void read_conditions(Runs& runs, const Roles& roles, const Rows& rows) {
  for (const ColumnKind kind : {ColumnKind::kState, ColumnKind::kCondition}) {
    for (const Column* column : roles.free_of_kind(kind)) {
      Factor factor = Factor::of(*column, rows);
      if (factor.labels.size() < 2) continue;
      runs.notes.push_back({Note::Kind::kDifferentCondition, {factor.name}, factor.labels.size()});
      note_lone_word(roles.table, factor, rows, runs.notes);
      runs.conditions.push_back(std::move(factor));
    }
  }
}

void read_constants(Runs& runs, const Roles& roles, const Rows& rows) {
  for (const Column* column : roles.free_of_kind(ColumnKind::kSetting)) {
    Factor factor = Factor::of(*column, rows);
    if (factor.labels.size() == 1 && !factor.has_blank) runs.constants.push_back(std::move(factor));
  }
}

}  // namespace

bool Runs::is_baseline(const std::string& name) const {
  return std::ranges::count(baselines, name, &Series::name) > 0;
}

std::vector<const Series*> Runs::contestants() const {
  std::vector<const Series*> all;
  all.reserve(measures.size() + baselines.size());
  for (const Series& measure : measures) all.push_back(&measure);
  for (const Series& baseline : baselines) {
    if (std::ranges::count(measures, baseline.name, &Series::name) == 0) all.push_back(&baseline);
  }
  return all;
}

Runs Runs::from_table(const Table& table, const AuditOptions& options) {
  options.validate();
  Runs runs;
  Roles roles(table, options, runs.notes);
  const std::vector<double> gaps = gaps_of(roles, runs.notes);
  const Rows rows = choose_runs(roles, gaps, options, runs.notes);
  roles.choose_the_papers_test();
  if (roles.measures.empty()) roles.measures = default_measures(roles, rows, gaps, runs.notes);
  const Columns baselines = baselines_of(roles, rows, options.baseline);
  if (!options.versus.empty()) {
    const Column* rival = &table.require(options.versus);
    runs.versus = rival->name;
    if (!has(roles.measures, rival) && !has(baselines, rival)) roles.measures.push_back(rival);
  }

  const std::string& first = roles.gap.front()->name;
  runs.gap = {
      roles.gap.size() == 1 ? first : fmt::format("|{} − {}|", first, roles.gap.back()->name),
      pick(gaps, rows)};
  for (const Column* column : roles.measures)
    runs.measures.push_back(measure_series(table, *column, rows, runs.notes));
  for (const Column* column : baselines)
    runs.baselines.push_back(
        finite_series(table, *column, rows, Note::Kind::kMissingBaseline, runs.notes));
  if (const Column* accuracy = table.find("test_accuracy");
      accuracy != nullptr && !accuracy->first_word())
    runs.test_accuracy = {accuracy->name, pick(accuracy->numbers, rows)};
  read_hyperparameters(runs, roles, rows, options);
  read_conditions(runs, roles, rows);
  read_constants(runs, roles, rows);
  find_replicates(runs, roles, rows);
  return runs;
}

}  // namespace phdim
