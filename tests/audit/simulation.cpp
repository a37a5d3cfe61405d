#include "audit/simulation.hpp"

#include <atomic>
#include <cmath>
#include <numbers>

#include "phdim/audit/cmi.hpp"
#include "phdim/audit/residual_tests.hpp"
#include "phdim/audit/within_cells.hpp"

namespace phdim {
namespace {

double normal(Random& stream) {  // Box and Muller
  const double radius = std::sqrt(-2 * std::log1p(-stream.uniform()));
  return radius * std::cos(2 * std::numbers::pi * stream.uniform());
}

}  // namespace

Table Scenario::draw(Random stream) const {
  Table table{{{"lr"}, {"bs"}, {"seed"}, {"gap"}, {"measure"}}};
  for (size_t seed = 0; seed < seeds; ++seed) {
    const std::array offsets{normal(stream), normal(stream)};
    for (size_t cell = 0; cell < rates * batches; ++cell) {
      if (effect == "missing runs" && stream.below(5) == 0) continue;
      const auto log_rate = static_cast<double>(cell % rates);
      const size_t batch = 1 + cell / rates;
      const double rate = 1e-3 * std::exp(log_rate);
      double trend = log_rate * log_rate / 2;
      if (effect == "none") trend = 0;
      if (effect == "linear") trend = 50 * rate + static_cast<double>(batch);
      if (effect == "interacting") trend = log_rate * (batch % 2 == 0 ? 2 : -2);

      std::array values{normal(stream), normal(stream)};
      values[1] = link * values[0] + std::sqrt(1 - link * link) * values[1];
      for (size_t which = 0; which < 2; ++which) {
        double value =
            values[which] * (effect == "unequal noise" ? std::exp(log_rate - 2) : 1) + trend;
        if (effect == "shared by a seed") value += offsets[which];
        table.columns[3 + which].push_number(effect == "ties" ? std::round(value) : value);
      }
      table.columns[0].push_number(rate);
      table.columns[1].push_number(static_cast<double>(32 * batch));
      table.columns[2].push_number(static_cast<double>(seed));
    }
  }
  return table;
}

std::array<double, 3> rejection_rates(const Scenario& scenario, size_t tables,
                                      size_t permutations) {
  std::array<std::atomic<int>, 3> counts{};
  parallel_for(tables, {}, "", [&](size_t index) {
    const Random stream = Random(index).split(scenario.effect).split(scenario.seeds);
    const Runs runs = Runs::from_table(scenario.draw(stream), kSimulationOptions);
    const Permutations tests{permutations, stream};
    const Sample all(runs, runs.measures[0], first_rows(runs.size()));
    const Sample first_batch(runs, runs.measures[0],
                             Partition::by(runs.hyper[1].codes, all.rows).parts[0]);
    counts[0] += within_cell_tests(all, tests)[0].significant();
    counts[1] += linear_partial_tests(first_batch, tests)[0].significant();
    counts[2] += binned_cmi(all, tests).significant();
  });
  const auto total = static_cast<double>(tables);
  return {counts[0] / total, counts[1] / total, counts[2] / total};
}

}  // namespace phdim
