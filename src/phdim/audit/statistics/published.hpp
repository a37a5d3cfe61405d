#pragma once

#include "phdim/audit/statistics/permutation.hpp"
#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// The statistics of the paper and of the work before it, for each measure on these rows, with the
// held-out R². None of them decides a verdict.
std::vector<Findings> published_statistics(const Runs& runs, const Rows& rows,
                                           const Permutations& permutations,
                                           const Execution& execution);

// The paper's straight-line test and its test of CMI alone, as it does them at one batch size.
std::vector<Findings> published_tests(const Runs& runs, const Rows& rows,
                                      const Permutations& permutations, const Execution& execution);

}  // namespace phdim
