#pragma once

#include <functional>

#include "phdim/audit/findings.hpp"
#include "phdim/core/execution.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

struct Permutations {
  size_t count = 9999;
  Random stream{0};
  Execution execution;  // for its threads
};

enum class Tail : uint8_t { kBoth, kUpper };

// Makes a function that permutes its own copy of the data, and returns the statistic.
using Shuffler = std::function<double(Random&)>;

// Gives a finding with a value its p-value, (1 + count) / (1 + B), and its null distribution.
// The count is of statistics at least as extreme as the value, up to rounding.
void test_by_permutation(Finding& finding, Tail tail, const Permutations& permutations,
                         const Shuffler& shuffler);

}  // namespace phdim
