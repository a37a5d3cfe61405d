#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// All that is held fixed when asking what a measure adds: the hyperparameters, how each run went,
// and the baselines other than the measure itself.
struct HeldFixed {
  Sample sample;  // of the runs that have those baselines
  std::vector<const Series*> baselines;
  std::vector<const Factor*> conditions;  // with the measure's own status
  Partition peers;                        // the runs that share a cell and every condition

  HeldFixed(const Runs& runs, const Series& measure, const Rows& rows);

  [[nodiscard]] bool replicated() const { return has_replicates(peers); }
  // Whether all but the measure is the same, so that the work on the gap can be shared.
  [[nodiscard]] bool is_like(const HeldFixed& other) const;
};

// What is left of a measure's link with the gap.
struct Link {
  Finding rho{"partial_spearman"};
  Finding tau{"partial_kendall"};
  // With seeds that recur: `rho` before their means are taken out, and the link between those
  // means.
  std::optional<Finding> rho_with_seeds;
  std::optional<Finding> between_seeds;
  // Without replicates: how much of `rho` the smooth fit's own error could explain.
  std::optional<Finding> misfit;

  static Link undefined(const Sample& sample, Remark reason);
  [[nodiscard]] Findings findings() const;
};

}  // namespace phdim
