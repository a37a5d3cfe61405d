#include "phdim/study/status.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "phdim/core/text.hpp"
#include "phdim/study/attempt.hpp"

namespace phdim {
namespace {

using Progresses = std::vector<RunProgress>;

const char* name_of(RunState state) {
  constexpr std::array kNames{"done", "running", "failed", "missing"};
  return kNames.at(static_cast<size_t>(state));
}

template <class Member, class Value>
Progresses those_with(const Progresses& runs, Member member, Value value) {
  Progresses found;
  std::ranges::copy_if(runs, std::back_inserter(found),
                       [&](const RunProgress& run) { return run.*member == value; });
  return found;
}

std::span<const RunProgress> first_of(const Progresses& runs, size_t most) {
  return std::span(runs).first(std::min(runs.size(), most));
}

std::string reason_with_output(const RunProgress& run) {
  const std::string said = last_line_of(run.log);
  return said.empty() || said == run.reason ? run.reason : run.reason + ": " + said;
}

}  // namespace

StudyStatus StudyStatus::read(const Plan& plan, const Folder& folder) {
  StudyStatus status{plan.name};
  for (const PlannedRun& run : plan.runs) {
    RunProgress progress{
        .id = run.id, .description = plan.describe(run), .log = folder.file(run, ".log")};
    const std::optional<RunRecord> record = folder.record(run);
    if (record && record->satisfies(run.settings)) {
      progress.state = RunState::kDone;
      progress.status = record->status;
    } else if (folder.is_locked(run)) {
      progress.state = RunState::kRunning;
    } else if (record && !record->is_finished()) {
      progress.state = RunState::kFailed;
      progress.reason = record->reason();
    }
    status.runs.push_back(std::move(progress));
  }
  return status;
}

size_t StudyStatus::count(RunState state) const {
  return std::ranges::count(runs, state, &RunProgress::state);
}

Json StudyStatus::summary() const {
  Json json{{"format", 1}, {"name", name}, {"runs", runs.size()}};
  for (const RunState state :
       {RunState::kDone, RunState::kRunning, RunState::kFailed, RunState::kMissing})
    json[name_of(state)] = count(state);
  return json;
}

Json StudyStatus::to_json() const {
  Json json = summary();
  json["details"] = Json::array();
  for (const RunProgress& run : runs) {
    Json detail{{"id", run.id}, {"run", run.description}, {"state", name_of(run.state)}};
    if (run.status) detail["status"] = name_of(*run.status);
    if (run.state == RunState::kFailed) detail["reason"] = reason_with_output(run);
    if (run.state == RunState::kFailed || run.state == RunState::kRunning) detail["log"] = run.log;
    json["details"].push_back(std::move(detail));
  }
  return json;
}

std::string StudyStatus::text() const {
  std::string text =
      fmt::format("{}: {} of {} done, {} running, {} failed, {} missing\n", name,
                  count(RunState::kDone), count_of(runs.size(), "run"), count(RunState::kRunning),
                  count(RunState::kFailed), count(RunState::kMissing));
  for (const RunStatus status : {RunStatus::kMaxSteps, RunStatus::kDiverged}) {
    const size_t found = those_with(runs, &RunProgress::status, status).size();
    if (found > 0)
      text += fmt::format("{} of those done have the status {}\n", found, name_of(status));
  }
  for (const RunState state : {RunState::kRunning, RunState::kFailed}) {
    constexpr size_t kMostListed = 20;
    const Progresses found = those_with(runs, &RunProgress::state, state);
    for (const RunProgress& run : first_of(found, kMostListed)) {
      const std::string why =
          state == RunState::kFailed ? ": " + printable(reason_with_output(run), 400) : "";
      text += fmt::format("{:8} {}{}\n         {}\n", name_of(state), run.description, why,
                          run.log.string());
    }
    if (found.size() > kMostListed)
      text += fmt::format("{:8} {} more; --json lists all\n", name_of(state),
                          found.size() - kMostListed);
  }
  return text;
}

std::vector<std::string> StudyStatus::shortcomings() const {
  std::vector<std::string> lines;
  const auto add = [&](const Progresses& found, std::string_view what) {
    constexpr size_t kMostNamed = 4;
    std::vector<std::string> names;
    for (const RunProgress& run : first_of(found, kMostNamed)) names.push_back(run.description);
    if (!found.empty())
      lines.push_back(fmt::format("{} of {} {}: {}{}.", found.size(), count_of(runs.size(), "run"),
                                  what, fmt::join(names, "; "),
                                  found.size() > kMostNamed ? "; and more" : ""));
  };
  add(those_with(runs, &RunProgress::state, RunState::kMissing), "missing");
  add(those_with(runs, &RunProgress::state, RunState::kRunning), "still running");
  add(those_with(runs, &RunProgress::state, RunState::kFailed), "failed");
  add(those_with(runs, &RunProgress::status, RunStatus::kDiverged), name_of(RunStatus::kDiverged));
  add(those_with(runs, &RunProgress::status, RunStatus::kMaxSteps), "did not converge");
  return lines;
}

}  // namespace phdim
