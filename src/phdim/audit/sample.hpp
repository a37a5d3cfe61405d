#pragma once

#include "phdim/audit/findings.hpp"
#include "phdim/audit/runs.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// One measure and the gap, on those of some runs that have both: what each statistic is given.
struct Sample {
  const Runs& runs;
  Rows rows;  // in `runs`
  std::vector<double> measure;
  std::vector<double> gap;
  Partition cells;

  Sample(const Runs& all, const Series& series, Rows chosen);

  [[nodiscard]] size_t size() const { return rows.size(); }
  [[nodiscard]] bool replicated() const { return has_replicates(cells); }
  // The hyperparameters that take several values here.
  [[nodiscard]] std::vector<const Factor*> varying() const;
  // The slices in which only `factor` varies, and with `same_seed` not the replicate either.
  [[nodiscard]] Partition slices(const Factor& factor, bool same_seed) const;
  // Why no correlation is defined here; empty if one is.
  [[nodiscard]] std::string obstacle() const;
  // These statistics without a value.
  [[nodiscard]] Findings undefined(const std::vector<std::string>& statistics,
                                   const std::string& reason) const;
};

// Whether values are equal up to float32's rounding.
bool is_constant(std::span<const double> values);

}  // namespace phdim
