// Simulated tables whose truth is known, for the level and the power of the audit's answers.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "phdim/audit/audit.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// Its tables have the columns gap and measure, and the hyperparameters that `options` names.
struct Scenario {
  std::string name;
  std::function<Table(Random)> draw;
  AuditOptions options;
};
using Scenarios = std::vector<Scenario>;

// Grids with `seeds` seeds in which nothing links measure and gap but the hyperparameters, and with
// `baselines` also train_loss and steps.
Scenarios confounded_grids(size_t seeds, bool baselines);
// Such grids with the faults of real exports.
Scenarios untidy_exports();
// The same without replicates: a random search, or with `levels` one seed of a grid.
Scenarios confounded_searches(size_t runs, size_t hyperparameters, bool baselines, double link = 0);
Scenarios confounded_single_grids(const std::vector<size_t>& levels, bool baselines);
// Grids of 6 × 6 cells, each with a measure of a telling kind, such as an oracle.
Scenarios kinds_of_measure(size_t seeds, bool baselines);
Scenario linked_grid(double link, size_t seeds, bool baselines);

const Scenario& named(const Scenarios& scenarios, const std::string& name);

// What came out over many tables.
struct Outcomes {
  size_t tables = 0;
  size_t refused = 0;
  size_t adds = 0;  // tables with some `adds: yes`
  size_t adds_little = 0;
  // Of the whole table's first measure.
  std::map<Verdict::Word, size_t> words;
  std::vector<Verdict> verdicts;
  std::map<std::string, Findings> intervals;  // by statistic

  [[nodiscard]] double share(size_t count) const {
    return static_cast<double>(count) / static_cast<double>(tables);
  }
  [[nodiscard]] double share(Verdict::Word word) const {
    return share(words.contains(word) ? words.at(word) : 0);
  }
  // The share of the intervals that hold `truth`, by default the mean of their values.
  [[nodiscard]] double coverage(const std::string& statistic,
                                std::optional<double> truth = {}) const;
};

Random stream_of(const Scenario& scenario, size_t table);
Outcomes simulate(const Scenario& scenario, size_t tables, size_t permutations = 199);

// The shares of tables in which the paper's straight-line test, at the first level of the second
// hyperparameter, and its CMI test reject at 5%.
std::pair<double, double> papers_rejections(const Scenario& scenario, size_t tables,
                                            size_t permutations = 199);

// For the files that make scenarios.
double normal(Random& stream);
void put(Table& table, const std::string& column, double value);
void put(Table& table, const std::string& column, const std::string& text);

}  // namespace phdim
