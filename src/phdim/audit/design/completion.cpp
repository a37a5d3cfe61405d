#include "phdim/audit/design/completion.hpp"

#include <algorithm>

#include "phdim/audit/design/column_name.hpp"
#include "phdim/core/run_status.hpp"

namespace phdim {

Completion completion_of(std::string_view cell) {
  if (cell.ends_with('.')) cell.remove_suffix(1);
  const ColumnName word(cell);  // which also reads TrialState.COMPLETE
  if (word.is(name_of(RunStatus::kOk)) ||
      word.is(
          "finished complete completed terminated success succeeded done converged active true"))
    return Completion::kFinished;
  if (word.is(name_of(RunStatus::kDiverged)) || word.is(name_of(RunStatus::kFailed)) ||
      word.is("fail failure error errored crashed killed running pending scheduled waiting queued "
              "paused pruned preempting preempted cancelled canceled aborted interrupted timeout "
              "oom outofmemory nodefail deleted false"))
    return Completion::kUnfinished;
  return Completion::kOther;
}

bool tells_states(const Column& column) {
  const ColumnName name(column.name);
  const auto count = [&](Completion state) {
    return std::ranges::count(column.text, state, completion_of);
  };
  // Ray Tune may leave `done` false for every trial that ends by itself.
  if (name.is("done finished completed"))
    return count(Completion::kFinished) >= std::max<ptrdiff_t>(count(Completion::kUnfinished), 1);
  if (!name.is("status state runstatus runstate trialstatus trialstate jobstate lifecyclestage"))
    return false;
  return count(Completion::kOther) < std::ssize(column.text) ||
         std::ranges::count(column.text, name_of(RunStatus::kMaxSteps)) > 0;
}

}  // namespace phdim
