#pragma once

#include "phdim/audit/design/runs.hpp"
#include "phdim/audit/statistics/findings.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// One measure and the gap, on those of some runs that have both: what each statistic is given.
struct Sample {
  const Runs& runs;
  const Series& series;
  Rows rows;  // in `runs`
  std::vector<double> measure;
  std::vector<double> gap;
  Partition cells;

  Sample(const Runs& all, const Series& of_measure, Rows chosen);

  [[nodiscard]] size_t size() const { return rows.size(); }
  [[nodiscard]] bool replicated() const { return has_replicates(cells); }
  // The hyperparameters that take several values here.
  [[nodiscard]] std::vector<const Factor*> varying() const;
  // The slices in which only `factor` varies, and with `same_seed` not the replicate either.
  [[nodiscard]] Partition slices(const Factor& factor, bool same_seed) const;
  // Why no correlation is defined here, if none is.
  [[nodiscard]] std::optional<Remark> obstacle() const;
  // These statistics without a value.
  [[nodiscard]] Findings undefined(const std::vector<std::string>& statistics, Remark reason) const;
};

// The group of a finding about one hyperparameter, like vary=batch_size.
inline constexpr std::string_view kVaryingPrefix = "vary=";
inline std::string varying_group(const Factor& factor) {
  return std::string(kVaryingPrefix) + factor.name;
}

}  // namespace phdim
