#pragma once

#include "phdim/audit/design/column_kind.hpp"
#include "phdim/audit/design/notes.hpp"
#include "phdim/audit/options.hpp"

namespace phdim {

using Columns = std::vector<const Column*>;

// The part that each column of a table plays in an audit. Absent ones are null.
struct Roles {
  const Table& table;
  Columns gap;
  Columns hyper;  // with `within`, `by` and `sweep`
  Columns measures;
  Columns controls;
  Columns labels;  // of replicates
  const Column* within = nullptr;
  const Column* by = nullptr;
  const Column* sweep = nullptr;

  // Gives the columns that the options name their roles, and finds the labels.
  Roles(const Table& whole, const AuditOptions& options, Notes& notes);

  [[nodiscard]] ColumnKind kind(const Column& column) const;
  // Whether a column is none of the gap, the hyperparameters, the measures and the labels.
  [[nodiscard]] bool is_free(const Column& column) const;
  [[nodiscard]] Columns free_of_kind(ColumnKind wanted) const;

  // Gives `within` and `controls` their defaults, once all hyperparameters are known.
  void choose_the_papers_test();

 private:
  std::vector<ColumnKind> kinds_;
};

bool has(const Columns& columns, const Column* column);
std::vector<std::string> names_of(const Columns& columns);

}  // namespace phdim
