// Simulated grids, for the level and the power of the audit's tests.
#pragma once

#include <array>
#include <string_view>

#include "phdim/audit/audit.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// How the hyperparameters and the seed act on both the measure and the gap.
inline constexpr std::array<std::string_view, 8> kEffects{
    "none",          "linear", "curved",           "interacting",
    "unequal noise", "ties",   "shared by a seed", "missing runs"};

struct Scenario {
  std::string_view effect = "none";
  size_t seeds = 5;
  size_t rates = 6;
  size_t batches = 2;
  double link = 0;  // the correlation of measure and gap within a cell

  // With the columns lr, bs, seed, gap and measure.
  [[nodiscard]] Table draw(Random stream) const;
};

inline const AuditOptions kSimulationOptions{
    .gap = {"gap"}, .hyper = {"lr", "bs"}, .measures = {"measure"}, .permutations = 199};

// The shares of `tables` in which partial_spearman, linear_partial_spearman at the first batch
// size, and cmi reject at 5%. For a single measure, the first is the share of `predictive`.
std::array<double, 3> rejection_rates(const Scenario& scenario, size_t tables, size_t permutations);

}  // namespace phdim
