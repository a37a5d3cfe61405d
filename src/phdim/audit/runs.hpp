#pragma once

#include <optional>

#include "phdim/audit/factor.hpp"
#include "phdim/audit/options.hpp"

namespace phdim {

struct Series {
  std::string name;
  std::vector<double> values;  // NaN where missing
};

// The rows of a table that can be audited, with each column in its role.
struct Runs {
  Series gap;
  std::vector<Series> measures;
  std::optional<Series> test_accuracy;  // for the sweep's figure
  std::vector<Factor> hyper;
  std::vector<size_t> controls;  // places in `hyper`, as are the next three
  std::optional<size_t> within;
  std::optional<size_t> by;
  std::optional<size_t> sweep;

  // Each run's cell, or configuration: the runs that share every hyperparameter.
  std::vector<uint32_t> cells;
  // Each run's seed if seeds recur across cells, else its place in its cell.
  std::vector<uint32_t> replicates;
  bool seeds_recur = false;
  std::vector<std::string> notes;  // what was chosen, and what was left out

  static Runs from_table(const Table& table, const AuditOptions& options);
  [[nodiscard]] size_t size() const { return gap.values.size(); }
};

// Whether enough runs share their cell with another to test within cells: 20, or half of them.
bool has_replicates(const Partition& cells);

}  // namespace phdim
