#pragma once

#include <functional>

#include "phdim/study/folder.hpp"

namespace phdim {

// Takes a line for the user.
using Say = std::function<void(const std::string&)>;

struct Tally {
  size_t trained = 0;
  size_t failed = 0;
  std::vector<std::string> edited;  // the trainer's files, if that kept runs from starting
};

// Does the runs that the folder lacks on this machine, `jobs` at once, or with 0 as many as its
// cores or GPUs allow; fewer if memory is short. It waits for those that another process has.
Tally do_missing_runs(const Plan& plan, const Folder& folder, size_t jobs,
                      const Execution& execution, const Say& say);

}  // namespace phdim
