#pragma once

#include "phdim/audit/sample.hpp"

namespace phdim {

// What is known of one measure in one group.
struct Evidence {
  Findings findings;
  bool replicated = false;
  size_t cells = 0;
};

// The two-sided partial_spearman alone decides, at 5% with Holm's correction across the measures.
std::vector<Verdict> decide(std::span<const Evidence> measures, size_t permutations);

// Holm's adjusted p-values.
std::vector<double> holm(std::span<const double> p_values);

}  // namespace phdim
