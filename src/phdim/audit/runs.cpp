#include "phdim/audit/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "phdim/audit/columns.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

using Notes = std::vector<std::string>;

std::vector<double> gaps_of(const Table& table, const ColumnRoles& roles) {
  std::vector<double> gaps = table.numbers(*roles.gap.front());
  if (roles.gap.size() == 2) {
    std::ranges::transform(
        gaps, table.numbers(*roles.gap.back()), gaps.begin(), [](double first, double second) {
          // 0.98 − 0.95 and 0.97 − 0.94 are a tie, which binary rounding must not break.
          const double difference = std::abs(first - second);
          const double unit = std::pow(
              10.0, std::floor(std::log10(std::max(std::abs(first), std::abs(second)))) - 13);
          return std::isnormal(unit)
                     ? std::stod(fmt::format("{:.13e}", std::round(difference / unit) * unit))
                     : difference;
        });
  }
  return gaps;
}

// An empty cell leaves a run's configuration unknown, but "none" is a level like any other.
bool lacks_level(const Column& column, size_t row) {
  return std::isnan(column.numbers[row]) && marks_missing_number(column.text[row]) &&
         fold_name(column.text[row]) != "none";
}

Rows usable_rows(const Table& table, const ColumnRoles& roles, const std::vector<double>& gaps,
                 bool converged_only, Notes& notes) {
  const Column* status = table.find("status");
  const auto tells_convergence = [](const std::string& word) {
    return find_name(word, std::vector<std::string>{"ok", "max_steps", "diverged"}).has_value();
  };
  if (converged_only &&
      (status == nullptr || std::ranges::none_of(status->text, tells_convergence)))
    refuse("converged_only needs a column 'status', with ok for each converged run");
  std::set<std::vector<std::string_view>> seen;
  const auto repeats_a_row = [&](size_t row) {
    std::vector<std::string_view> cells;
    for (const Column& column : table.columns) {
      if (!names_an_index(column.name)) cells.emplace_back(column.text[row]);
    }
    return !seen.insert(std::move(cells)).second;
  };
  const auto cause_to_leave_out = [&](size_t row, const std::string& state) -> std::string {
    if (state == "diverged" || state == "failed" || state == "crashed" || state == "running" ||
        (converged_only && state != "ok"))
      return "with status " + printable(status->text[row]);
    if (!std::isfinite(gaps[row])) return "without a gap";
    for (const Column* column : roles.hyper) {
      if (lacks_level(*column, row)) return "without a value of " + column->name;
    }
    return roles.seed != nullptr && repeats_a_row(row) ? "listed twice" : "";
  };

  Rows rows;
  std::map<std::string, size_t> left_out;
  size_t unconverged = 0;
  for (uint32_t row = 0; row < table.rows(); ++row) {
    const std::string state = status != nullptr ? fold_name(status->text[row]) : "";
    if (const std::string cause = cause_to_leave_out(row, state); !cause.empty()) {
      ++left_out[cause];
    } else {
      rows.push_back(row);
      unconverged += state == "maxsteps" ? 1 : 0;
    }
  }
  for (const auto& [cause, count] : left_out)
    notes.push_back(fmt::format("Left out: {} {}.", count_of(count, "run"), cause));
  if (unconverged > 0)
    notes.push_back(fmt::format(
        "{} of the {} runs did not converge (status max_steps), and are audited all the same.",
        unconverged, rows.size()));
  return rows;
}

Series measure_series(const Table& table, const Column& column, const Rows& rows, Notes& notes) {
  Series series{column.name, pick(table.numbers(column), rows)};
  std::ranges::replace_if(
      series.values, [](double value) { return std::isinf(value); }, kMissing);
  if (const auto missing =
          std::ranges::count_if(series.values, [](double value) { return std::isnan(value); })) {
    notes.push_back(fmt::format("{} has no value in {}, left out for this measure only.",
                                column.name, count_of(missing, "run")));
  }
  if (const Column* status = table.find(column.name + "_status")) {
    std::map<std::string, size_t> doubts;
    for (const uint32_t row : rows) doubts[status->text[row]] += 1;
    for (const auto& [word, count] : doubts) {
      if (word != "ok" && !word.empty())
        notes.push_back(
            fmt::format("{} has the status {} in {}.", column.name, word, count_of(count, "run")));
    }
  }
  return series;
}

// Among numbers, a word that recurs is a level, such as batch_size = full. A lone one is a slip.
void check_words_among_numbers(const Table& table, const Column& column, const Rows& rows,
                               Notes& notes) {
  Rows words = rows;
  std::erase_if(words, [&](uint32_t row) { return !std::isnan(column.numbers[row]); });
  if (words.empty() || words.size() == rows.size()) return;
  const std::string place = table.place(words.front());
  const std::string word = printable(column.text[words.front()]);
  if (words.size() == 1 && rows.size() >= 20)
    refuse("{}, column '{}': found '{}', expected a number as in every other row", place,
           printable(column.name), word);
  notes.push_back(fmt::format(
      "{} mixes numbers and text ({} has '{}'), so its levels are taken to have no order.",
      column.name, place, word));
}

void note_gaps_in_grid(const Runs& runs, const Partition& cells, Notes& notes) {
  double full = 1;
  for (const Factor& factor : runs.hyper) full *= static_cast<double>(factor.labels.size());
  const auto present = static_cast<double>(cells.parts.size());
  if (present < full && full <= 4 * present)
    notes.push_back(
        fmt::format("The grid lacks {} of its {} configurations.", full - present, full));
  const auto [fewest, most] = std::ranges::minmax_element(cells.parts, {}, &Rows::size);
  if (fewest->size() != most->size())
    notes.push_back(
        fmt::format("Configurations have {} to {} runs.", fewest->size(), most->size()));
  if (const auto alone = std::ranges::count(cells.parts, size_t{1}, &Rows::size);
      alone > 0 && has_replicates(cells)) {
    notes.push_back(
        fmt::format("The tests within configurations leave out {} with a single run.", alone));
  }
}

void assign_replicates(Runs& runs, const Partition& cells, const std::optional<Factor>& seed) {
  if (seed && has_replicates(cells)) {
    size_t recurring = 0;
    for (const Rows& same_seed : Partition::by(seed->codes, first_rows(runs.size())).parts) {
      if (std::ranges::any_of(same_seed, [&](uint32_t run) {
            return cells.of[run] != cells.of[same_seed.front()];
          }))
        recurring += same_seed.size();
    }
    runs.seeds_recur = 2 * recurring >= runs.size();
    const size_t pairs =
        Partition::by(std::vector{&cells.of, &seed->codes}, first_rows(runs.size())).parts.size();
    if (pairs < runs.size()) {
      runs.notes.push_back(
          fmt::format("{} of the runs repeat another's configuration and {}. If they differ in a "
                      "setting, name it as a hyperparameter.",
                      runs.size() - pairs, seed->name));
    }
    if (runs.seeds_recur) runs.replicates = seed->codes;
  }
  if (runs.seeds_recur) return;
  runs.replicates.resize(runs.size());
  for (const Rows& cell : cells.parts) {
    for (uint32_t place = 0; place < cell.size(); ++place) runs.replicates[cell[place]] = place;
  }
}

}  // namespace

bool has_replicates(const Partition& cells) {
  const size_t sharing = cells.of.size() - static_cast<size_t>(std::ranges::count(
                                               cells.parts, size_t{1}, &Rows::size));
  return sharing > 0 && (sharing >= 20 || 2 * sharing >= cells.of.size());
}

Runs Runs::from_table(const Table& table, const AuditOptions& options) {
  Runs runs;
  const ColumnRoles roles = ColumnRoles::assign(table, options, runs.notes);
  const std::vector<double> gaps = gaps_of(table, roles);
  const Rows rows = usable_rows(table, roles, gaps, options.converged_only, runs.notes);
  runs.gap = {roles.gap.size() == 1
                  ? roles.gap.front()->name
                  : fmt::format("|{} − {}|", roles.gap.front()->name, roles.gap.back()->name),
              pick(gaps, rows)};
  for (const Column* column : roles.measures)
    runs.measures.push_back(measure_series(table, *column, rows, runs.notes));
  if (const Column* accuracy = table.find("test_accuracy");
      accuracy != nullptr && !accuracy->first_word())
    runs.test_accuracy = {accuracy->name, pick(accuracy->numbers, rows)};

  for (const Column* column : roles.hyper) {
    check_words_among_numbers(table, *column, rows, runs.notes);
    const size_t place = runs.hyper.size();
    const size_t levels = runs.hyper.emplace_back(Factor::of(*column, rows)).labels.size();
    const bool asked_to_split =
        column == roles.by || (column == roles.within && !options.within.empty());
    if (asked_to_split && levels > limits::kGroups)
      refuse("'{}' has {} levels, expected at most {} to split the table by",
             printable(column->name), levels, limits::kGroups);
    if (std::ranges::count(roles.controls, column) > 0) runs.controls.push_back(place);
    if (column == roles.within && (asked_to_split || (levels > 1 && levels <= limits::kGroups)))
      runs.within = place;
    if (column == roles.by) runs.by = place;
    if (column == roles.sweep) runs.sweep = place;
  }
  std::vector<const std::vector<uint32_t>*> codes;
  codes.reserve(runs.hyper.size());
  for (const Factor& factor : runs.hyper) codes.push_back(&factor.codes);
  const Partition cells = Partition::by(codes, first_rows(runs.size()));
  runs.cells = cells.of;
  assign_replicates(
      runs, cells,
      roles.seed != nullptr ? std::optional(Factor::of(*roles.seed, rows)) : std::nullopt);
  if (!rows.empty()) note_gaps_in_grid(runs, cells, runs.notes);
  return runs;
}

}  // namespace phdim
