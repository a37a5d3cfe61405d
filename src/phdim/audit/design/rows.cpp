#include "phdim/audit/design/rows.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "phdim/audit/design/completion.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

size_t count_levels(const Column& column, const Rows& rows) {
  return Factor::of(column, rows).labels.size();
}

// Removes the rows that are `unwanted`, and notes how many they were.
template <class Unwanted>
void leave_out(Rows& rows, Note note, Notes& notes, const Unwanted& unwanted) {
  note.count = std::erase_if(rows, unwanted);
  if (note.count > 0) notes.push_back(std::move(note));
}

void leave_out_unfinished(Rows& rows, const Column& states, bool converged_only, Notes& notes) {
  std::map<std::string, size_t> counts;
  std::erase_if(rows, [&](uint32_t row) {
    const Completion state = completion_of(states.text[row]);
    const bool unwanted =
        converged_only ? state != Completion::kFinished : state == Completion::kUnfinished;
    if (unwanted) ++counts[states.text[row]];
    return unwanted;
  });
  for (const auto& [word, count] : counts)
    notes.push_back(
        {.kind = Note::Kind::kUnfinished, .columns = {states.name}, .count = count, .word = word});
}

Columns varying_labels(const Roles& roles, const Rows& rows) {
  Columns labels = roles.labels;
  std::erase_if(labels, [&](const Column* label) { return count_levels(*label, rows) < 2; });
  return labels;
}

// The rows, divided into those that agree on the hyperparameters and on `more`.
std::vector<Rows> same_run(const Rows& rows, const Roles& roles, Columns more) {
  more.insert(more.end(), roles.hyper.begin(), roles.hyper.end());
  std::vector<Rows> groups = Partition::of_columns(more, rows).parts;
  for (Rows& group : groups) group = pick(rows, group);
  return groups;
}

// A log's counter mostly rises by one stride from row to row. The epochs at which separate runs
// stopped do not.
bool rises_steadily(const Column& counter, const std::vector<Rows>& groups, size_t rows) {
  std::map<double, size_t> strides;
  size_t changes = 0;
  for (const Rows& group : groups) {
    for (size_t place = 1; place < group.size(); ++place) {
      const double stride = counter.numbers[group[place]] - counter.numbers[group[place - 1]];
      if (stride == 0 || std::isnan(stride)) continue;
      ++strides[stride];
      ++changes;
    }
  }
  return std::ranges::any_of(strides, [&](const auto& stride) {
    return stride.second > 4 && 3 * stride.second >= 2 * changes && 3 * stride.second > rows;
  });
}

bool tells_apart(const Column& column, const std::vector<Rows>& groups) {
  return std::ranges::all_of(groups, [&](const Rows& group) {
    return group.size() == 1 || count_levels(column, group) == group.size();
  });
}

template <class Choose>
void keep_one_of_each(Rows& rows, const std::vector<Rows>& groups, const Choose& choose) {
  rows.clear();
  std::ranges::transform(groups, std::back_inserter(rows), choose);
  std::ranges::sort(rows);
}

}  // namespace

Rows finished_rows(const Roles& roles, const std::vector<double>& gaps, bool converged_only,
                   Notes& notes) {
  Rows rows = first_rows(gaps.size());
  if (roles.gap.size() == 2 &&
      std::ranges::all_of(gaps, [](double gap) { return std::isnan(gap); }))
    refuse("no row holds both '{}' and '{}'; put each run's results into one row",
           printable(roles.gap.front()->name), printable(roles.gap.back()->name));
  bool knows_states = false;
  for (const Column& column : roles.table.columns) {
    if (roles.kind(column) != ColumnKind::kState) continue;
    knows_states = true;
    leave_out_unfinished(rows, column, converged_only, notes);
  }
  if (converged_only && !knows_states)
    refuse("converged_only needs a column 'status' or 'state', with ok, finished or the like");
  leave_out(rows, {Note::Kind::kWithoutGap}, notes,
            [&](uint32_t row) { return !std::isfinite(gaps[row]); });
  // A blank that recurs is a level, such as no dropout. A lone one was lost.
  for (const Column* setting : roles.hyper) {
    const auto is_lost = [&](uint32_t row) {
      return is_blank(*setting, row) && fold_name(setting->text[row]) != "none";
    };
    const auto blanks =
        std::ranges::count_if(rows, [&](uint32_t row) { return is_blank(*setting, row); });
    if (blanks == 1)
      leave_out(rows, {Note::Kind::kWithoutSetting, {setting->name}}, notes, is_lost);
  }
  return rows;
}

void remove_copies(Rows& rows, const Roles& roles, Notes& notes) {
  Columns compared;
  for (const Column& column : roles.table.columns) {
    const bool incidental = roles.kind(column) == ColumnKind::kIdentifier ||
                            roles.kind(column) == ColumnKind::kTime ||
                            roles.kind(column) == ColumnKind::kBookkeeping;
    if (!incidental || !roles.is_free(column)) compared.push_back(&column);
  }
  const auto less = [&](uint32_t first, uint32_t second) {
    for (const Column* column : compared) {
      if (column->text[first] != column->text[second])
        return column->text[first] < column->text[second];
    }
    return false;
  };
  const std::set<uint32_t, decltype(less)> distinct(rows.begin(), rows.end(), less);
  if (distinct.size() == rows.size()) return;
  // Where every column has few values and no seed is given, separate runs can be equal by chance.
  const bool is_specific = std::ranges::any_of(compared, [&](const Column* column) {
    return 2 * count_levels(*column, rows) > distinct.size();
  });
  if (!is_specific && varying_labels(roles, rows).empty()) return;
  leave_out(rows, {Note::Kind::kCopies}, notes,
            [&](uint32_t row) { return *distinct.find(row) != row; });
}

const Column* keep_last_epochs(Rows& rows, const Roles& roles, Notes& notes) {
  const Columns counters = roles.free_of_kind(ColumnKind::kCounter);
  if (counters.empty()) return nullptr;
  Columns of_run = varying_labels(roles, rows);
  const bool has_seeds = !of_run.empty();
  for (const Column* identifier : roles.free_of_kind(ColumnKind::kIdentifier)) {
    if (count_levels(*identifier, rows) < rows.size()) of_run.push_back(identifier);
  }
  const std::vector<Rows> runs = same_run(rows, roles, of_run);
  if (runs.size() == rows.size()) return nullptr;
  const Column* unresolved = nullptr;
  for (const Column* counter : counters) {
    const bool rises = rises_steadily(*counter, runs, rows.size());
    if ((rises || has_seeds) && tells_apart(*counter, runs)) {
      notes.push_back({Note::Kind::kEarlierEpochs, {counter->name}, rows.size() - runs.size()});
      keep_one_of_each(rows, runs, [&](const Rows& run) {
        return std::ranges::max(
            run, {}, [&](uint32_t row) { return std::fmax(counter->numbers[row], -HUGE_VAL); });
      });
      return nullptr;
    }
    if (rises) unresolved = counter;
  }
  return unresolved;
}

void remove_reruns(Rows& rows, const Roles& roles, Notes& notes) {
  const Columns labels = varying_labels(roles, rows);
  if (labels.empty()) return;
  std::vector<Rows> runs = same_run(rows, roles, labels);
  // Runs whose seed was not logged are not reruns of each other.
  for (size_t index = runs.size(); index-- > 0;) {
    const Rows run = runs[index];
    if (!std::ranges::all_of(labels,
                             [&](const Column* label) { return is_blank(*label, run.front()); }))
      continue;
    runs[index].resize(1);
    for (const uint32_t row : std::span(run).subspan(1)) runs.push_back({row});
  }
  const size_t repeats = rows.size() - runs.size();
  if (repeats == 0) return;
  if (4 * repeats > rows.size()) {
    const Rows example = std::ranges::max(runs, {}, &Rows::size);
    refuse(
        "{} of the {} rows repeat another's hyperparameters and {}, as {} and {} do. If they "
        "differ in a setting, name it in hyper. If they are separate runs, name a column that "
        "tells them apart as replicate. Else keep one row for each run",
        repeats, rows.size(), printable(fmt::to_string(fmt::join(names_of(labels), " and "))),
        roles.table.place(example[0]), roles.table.place(example[1]));
  }
  notes.push_back({Note::Kind::kReruns, names_of(labels), repeats});
  keep_one_of_each(rows, runs, [](const Rows& run) { return run.back(); });
}

}  // namespace phdim
