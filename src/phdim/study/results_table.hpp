#pragma once

#include "phdim/core/table.hpp"
#include "phdim/study/folder.hpp"

namespace phdim {

// The columns that phdim-train gives for such settings, in their order.
std::vector<std::string> trainer_columns(const RunSettings& settings);

struct Results {
  Table table;                        // a row for each run that has a record, in the plan's order
  std::vector<std::string> measures;  // the columns to audit unless the spec names others

  static Results gather(const Plan& plan, const Folder& folder);
};

}  // namespace phdim
