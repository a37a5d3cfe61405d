#include "audit/simulation.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>

#include "phdim/audit/statistics/cmi.hpp"
#include "phdim/audit/statistics/residual_tests.hpp"
#include "phdim/core/error.hpp"

namespace phdim {
namespace {

Column& column_of(Table& table, const std::string& name) {
  const auto found = std::ranges::find(table.columns, name, &Column::name);
  return found != table.columns.end() ? *found : table.columns.emplace_back(Column{name});
}

struct Answers {
  std::vector<Verdict> verdicts;
  Findings intervals;
};

// The audit's answers without the paper's statistics, which decide nothing. None if it refuses.
std::optional<Answers> answer(const Table& table, const AuditOptions& options,
                              const Permutations& permutations) {
  Runs runs;
  try {
    runs = Runs::from_table(table, options);
  } catch (const InputError&) {
    return std::nullopt;
  }
  std::vector<Rows> groups{first_rows(runs.size())};
  if (runs.by)
    std::ranges::copy(Partition::by(runs.hyper[*runs.by].codes, groups[0]).parts,
                      std::back_inserter(groups));
  std::vector<Evidence> evidence;
  for (const Rows& rows : groups) {
    std::ranges::copy_n(gather_evidence(runs, rows, permutations).begin(),
                        std::ssize(runs.measures), std::back_inserter(evidence));
  }
  const Evidence& first = evidence.front();
  Answers answers{decide(evidence, permutations.count()), first.agreements};
  answers.intervals.insert(answers.intervals.end(), {first.tau, first.link.rho});
  if (first.versus.against != first.measure->name) answers.intervals.push_back(first.versus);
  return answers;
}

}  // namespace

double normal(Random& stream) {  // Box and Muller
  const double radius = std::sqrt(-2 * std::log1p(-stream.uniform()));
  return radius * std::cos(2 * std::numbers::pi * stream.uniform());
}

void put(Table& table, const std::string& column, double value) {
  column_of(table, column).push_number(value);
}

void put(Table& table, const std::string& column, const std::string& text) {
  column_of(table, column).push_text(text);
}

const Scenario& named(const Scenarios& scenarios, const std::string& name) {
  return scenarios.at(std::ranges::find(scenarios, name, &Scenario::name) - scenarios.begin());
}

double Outcomes::coverage(const std::string& statistic, std::optional<double> truth) const {
  if (!intervals.contains(statistic)) return kMissing;
  const Findings& all = intervals.at(statistic);
  const auto count = static_cast<double>(all.size());
  double mean = 0;
  for (const Finding& finding : all) mean += finding.value.value_or(0) / count;
  const double target = truth.value_or(mean);
  const auto covers = [&](const Finding& finding) {
    return finding.low <= target + 1e-12 && target - 1e-12 <= finding.high;
  };
  return static_cast<double>(std::ranges::count_if(all, covers)) / count;
}

Random stream_of(const Scenario& scenario, size_t table) {
  return Random(1).split(scenario.name).split(table);
}

Outcomes simulate(const Scenario& scenario, size_t tables, size_t permutations) {
  std::vector<std::optional<Answers>> all(tables);
  parallel_for(tables, {}, "", [&](size_t index) {
    const Random stream = stream_of(scenario, index);
    all[index] = answer(scenario.draw(stream), scenario.options,
                        Permutations(permutations, stream.split("tests")));
  });
  Outcomes outcomes{tables};
  for (const std::optional<Answers>& answers : all) {
    if (!answers) {
      ++outcomes.refused;
      continue;
    }
    const Verdict& first = outcomes.verdicts.emplace_back(answers->verdicts.front());
    outcomes.adds += std::ranges::count(answers->verdicts, Adds::kYes, &Verdict::adds) > 0 ? 1 : 0;
    outcomes.adds_little += first.adds == Adds::kLittle ? 1 : 0;
    ++outcomes.words[first.verdict];
    for (const Finding& finding : answers->intervals) {
      if (finding.low)
        outcomes.intervals[subgroup(finding.statistic, finding.group)].push_back(finding);
    }
  }
  return outcomes;
}

std::pair<double, double> papers_rejections(const Scenario& scenario, size_t tables,
                                            size_t permutations) {
  std::atomic<int> lines = 0;
  std::atomic<int> cmis = 0;
  parallel_for(tables, {}, "", [&](size_t index) {
    const Random stream = stream_of(scenario, index);
    const Runs runs = Runs::from_table(scenario.draw(stream), scenario.options);
    const Permutations tests(permutations, stream.split("tests"));
    const Sample all(runs, runs.measures[0], first_rows(runs.size()));
    const Sample first_batch(runs, runs.measures[0],
                             Partition::by(runs.hyper[1].codes, all.rows).parts[0]);
    lines += linear_partial_tests(first_batch, tests)[0].significant() ? 1 : 0;
    cmis += binned_cmi(all, tests).significant() ? 1 : 0;
  });
  return {lines / static_cast<double>(tables), cmis / static_cast<double>(tables)};
}

}  // namespace phdim
