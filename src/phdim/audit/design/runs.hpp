// The design of an audit: which rows are runs, which runs are replicates, and what is measured.
#pragma once

#include <optional>

#include "phdim/audit/design/factor.hpp"
#include "phdim/audit/design/notes.hpp"
#include "phdim/audit/options.hpp"

namespace phdim {

struct Series {
  std::string name;
  std::vector<double> values;    // NaN where missing
  std::optional<Factor> status;  // from NAME_status, where that varies
};

// The rows of a table that can be audited, with each column in its role.
struct Runs {
  Series gap;
  std::vector<Series> measures;
  std::vector<Series> baselines;        // some may be measures too
  std::string versus;                   // a measure or a baseline; empty if none was named
  std::optional<Series> test_accuracy;  // for the sweep's figure
  std::vector<Factor> hyper;
  std::vector<Factor> controls;  // of the paper's regression
  std::optional<size_t> within;  // a place in `hyper`, as are the next two
  std::optional<size_t> by;
  std::optional<size_t> sweep;
  std::vector<Factor> constants;  // settings that all runs share, which say what was studied
  // How a run went, such as its status. Runs that differ in one are no replicates of each other.
  std::vector<Factor> conditions;

  // Each run's cell, or configuration: the runs that share every hyperparameter.
  Rows cells;
  // The labels whose levels recur across cells, and may each bring something to every cell.
  std::vector<Factor> seeds;
  // Each run's level of the first of them. If there is none, its place in its cell.
  Rows replicates;
  Notes notes;

  static Runs from_table(const Table& table, const AuditOptions& options);
  [[nodiscard]] bool is_baseline(const std::string& name) const;
  // The measures, and after them the baselines that are none.
  [[nodiscard]] std::vector<const Series*> contestants() const;
  [[nodiscard]] size_t size() const { return gap.values.size(); }
};

}  // namespace phdim
