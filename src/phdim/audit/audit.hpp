#pragma once

#include <map>
#include <tuple>

#include "phdim/audit/answers/verdicts.hpp"
#include "phdim/core/execution.hpp"

namespace phdim {

struct Audit {
  Runs runs;
  size_t permutations = 0;
  std::vector<std::string> groups;  // "" for the whole table, then each level of `by`
  Findings findings;
  std::vector<Verdict> verdicts;

  // A finding without a value or a remark if there is no such.
  [[nodiscard]] const Finding& find(const std::string& measure, const std::string& statistic,
                                    const std::string& group = "") const;

  std::map<std::tuple<std::string, std::string, std::string>, size_t> places;  // in `findings`
};

// Says, for a table with one trained model a row, whether each measure ranks the configurations by
// their gap, and whether it adds to the hyperparameters and the baselines.
Audit audit(const Table& table, const AuditOptions& options, const Execution& execution = {});

// "init=standard" and "batch_size=32" make "init=standard,batch_size=32".
std::string subgroup(const std::string& outer, const std::string& inner);

}  // namespace phdim
