#pragma once

#include "phdim/audit/statistics/held_fixed.hpp"
#include "phdim/audit/statistics/permutation.hpp"

namespace phdim {

// How the hyperparameters were held fixed.
enum class Design : uint8_t {
  kReplicates,
  kSmoothFit,
  // One seed of a grid of two hyperparameters. A cliff across it passes for a link too often.
  kPlaneWithoutReplicates,
};

// What the answers about one measure rest on, in one group of runs.
struct Evidence {
  const Series* measure = nullptr;
  Finding tau;  // over configurations
  Findings agreements;
  Finding versus;
  std::optional<double> overall_rho;
  Link link;  // none for a baseline that is no measure
  Design design = Design::kReplicates;
  size_t cells = 0;
};

// One for each of the contestants, on these rows.
std::vector<Evidence> gather_evidence(const Runs& runs, const Rows& rows,
                                      const Permutations& permutations,
                                      const Execution& execution = {});

// The link of each of the measures alone.
std::vector<Link> links_of(const Runs& runs, const Rows& rows, const Permutations& permutations,
                           const Execution& execution = {});

}  // namespace phdim
