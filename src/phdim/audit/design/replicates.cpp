#include "phdim/audit/design/replicates.hpp"

#include <algorithm>

namespace phdim {
namespace {

// Whether most runs share their level with a run of another cell, and cells have several levels.
bool recurs(const Rows& codes, const Partition& cells) {
  const auto differ_in = [](const Rows& runs, const Rows& key) {
    return std::ranges::any_of(runs, [&](uint32_t run) { return key[run] != key[runs.front()]; });
  };
  size_t recurring = 0;
  for (const Rows& level : Partition::by(codes, first_rows(codes.size())).parts) {
    if (differ_in(level, cells.of)) recurring += level.size();
  }
  return 2 * recurring >= codes.size() &&
         std::ranges::any_of(cells.parts, [&](const Rows& cell) { return differ_in(cell, codes); });
}

std::vector<Factor> recurring_seeds(const Roles& roles, const Rows& rows, const Partition& cells) {
  Columns candidates = roles.labels;
  // A column like `run` that counts 0, 1, 2 in every cell is a seed under another name.
  if (candidates.empty()) candidates = roles.free_of_kind(ColumnKind::kIdentifier);
  Columns recurring;
  std::vector<Factor> seeds;
  for (const Column* column : candidates) {
    Factor factor = Factor::of(*column, rows);
    if (!recurs(factor.codes, cells)) continue;
    recurring.push_back(column);
    seeds.push_back(std::move(factor));
  }
  if (seeds.size() < 2) return seeds;
  // Where their combinations recur too, each combination is one seed.
  const Partition together = Partition::of_columns(recurring, rows);
  constexpr size_t kFewestRunsEach = 4;
  if (kFewestRunsEach * together.parts.size() > rows.size()) return seeds;
  return {{seeds.front().name, together.of, std::vector<std::string>(together.parts.size())}};
}

void note_holes(Runs& runs, const Partition& cells) {
  size_t full = 1;
  for (const Factor& factor : runs.hyper) full *= factor.labels.size();
  const size_t present = cells.parts.size();
  if (fills_a_grid(runs.hyper, present) && present < full)
    runs.notes.push_back({Note::Kind::kGridLacks, {}, full - present, full});
  const auto [fewest, most] = std::ranges::minmax_element(cells.parts, {}, &Rows::size);
  if (fewest->size() != most->size())
    runs.notes.push_back({Note::Kind::kUnequalCells, {}, fewest->size(), most->size()});
  const auto alone = static_cast<size_t>(std::ranges::count(cells.parts, size_t{1}, &Rows::size));
  if (alone > 0 && has_replicates(cells))
    runs.notes.push_back({Note::Kind::kSingleRuns, {}, alone});
}

}  // namespace

void find_replicates(Runs& runs, const Roles& roles, const Rows& rows) {
  if (rows.empty()) return;
  const Partition cells = Partition::of_columns(roles.hyper, rows);
  runs.cells = cells.of;
  if (has_replicates(cells)) runs.seeds = recurring_seeds(roles, rows, cells);
  runs.replicates.resize(runs.size());
  for (const Rows& cell : cells.parts) {
    for (uint32_t place = 0; place < cell.size(); ++place) runs.replicates[cell[place]] = place;
  }
  if (!runs.seeds.empty()) runs.replicates = runs.seeds.front().codes;
  note_holes(runs, cells);
}

}  // namespace phdim
