#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace phdim {

// Each name is a column of the table. `control`, `within`, `by` and `sweep` count as
// hyperparameters, whether `hyper` lists them or not.
struct AuditOptions {
  std::vector<std::string> gap;  // one column, or two whose absolute difference is the gap
  std::vector<std::string> hyper;
  std::vector<std::string> measures;  // default: every other numeric column
  std::vector<std::string> control;   // of the paper's regression; default: the learning rate
  std::string within;                 // tests are repeated at each level; default: the batch size
  std::string by;                     // the whole audit is repeated at each level
  std::string sweep;                  // the report plots means against it
  std::string replicate;              // default: seed, if there is such a column
  bool converged_only = false;
  size_t permutations = 9999;
  uint64_t seed = 0;

  void validate() const;
};

}  // namespace phdim
