#include "phdim/study/status.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

std::vector<Json> runs_with(const Json& status, const char* key, std::string_view value) {
  std::vector<Json> runs;
  std::copy_if(status["details"].begin(), status["details"].end(), std::back_inserter(runs),
               [&](const Json& run) { return run.value(key, "") == value; });
  return runs;
}

}  // namespace

Json study_status(const Plan& plan, const Folder& folder) {
  Json status{
      {"format", 1}, {"name", plan.name}, {"runs", plan.runs.size()}, {"done", 0}, {"running", 0},
      {"failed", 0}, {"missing", 0},      {"details", Json::array()}};
  for (const PlannedRun& run : plan.runs) {
    const std::optional<Json> record = folder.record(run);
    std::string state = record && !is_finished(record) ? "failed" : "missing";
    if (folder.is_locked(run)) state = "running";
    if (satisfies(record, run.settings)) state = "done";
    status[state] = status[state].get<size_t>() + 1;
    Json detail{{"id", run.id}, {"run", plan.describe(run)}, {"state", state}};
    if (record && state == "done") detail["status"] = record->at("status");
    if (record && state == "failed") detail["reason"] = record->value("reason", Json("unknown"));
    if (state == "failed" || state == "running") detail["log"] = folder.file(run, ".log");
    status["details"].push_back(std::move(detail));
  }
  return status;
}

std::string status_text(const Json& status) {
  std::string text = fmt::format("{}: {} of {} done, {} running, {} failed, {} missing\n",
                                 plain_text(status["name"]), status["done"].dump(),
                                 count_of(status["runs"], "run"), status["running"].dump(),
                                 status["failed"].dump(), status["missing"].dump());
  for (const char* outcome : {"max_steps", "diverged"}) {
    if (const size_t count = runs_with(status, "status", outcome).size())
      text += fmt::format("{} of those done have the status {}\n", count, outcome);
  }
  for (const char* state : {"running", "failed"}) {
    constexpr size_t kMostListed = 20;
    const std::vector<Json> runs = runs_with(status, "state", state);
    for (const Json& run : std::span(runs).first(std::min(runs.size(), kMostListed))) {
      text += fmt::format(
          "{:8} {}{}\n         {}\n", state, plain_text(run["run"]),
          run.contains("reason") ? ": " + printable(plain_text(run["reason"]), 400) : "",
          plain_text(run["log"]));
    }
    if (runs.size() > kMostListed)
      text += fmt::format("{:8} {} more; --json lists all\n", state, runs.size() - kMostListed);
  }
  return text;
}

std::vector<std::string> shortcomings(const Json& status) {
  std::vector<std::string> lines;
  const auto add = [&](const char* key, std::string_view value, std::string_view what) {
    constexpr size_t kMostNamed = 4;
    const std::vector<Json> runs = runs_with(status, key, value);
    std::vector<std::string> names;
    for (const Json& run : std::span(runs).first(std::min(runs.size(), kMostNamed)))
      names.push_back(run["run"]);
    if (!runs.empty())
      lines.push_back(fmt::format("{} of {} {}: {}{}.", runs.size(),
                                  count_of(status["runs"], "run"), what, fmt::join(names, "; "),
                                  runs.size() > kMostNamed ? "; and more" : ""));
  };
  add("state", "missing", "missing");
  add("state", "running", "still running");
  add("state", "failed", "failed");
  add("status", "diverged", "diverged");
  add("status", "max_steps", "did not converge");
  return lines;
}

}  // namespace phdim
