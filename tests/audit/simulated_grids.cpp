// Grids of rates and batch sizes, with several seeds.
#include <array>
#include <cmath>

#include "audit/simulation.hpp"

namespace phdim {
namespace {

// One run, before it goes into its table. Gap and measure start as independent noise.
struct SimulatedRun {
  double rate;  // 0 to 5, its logarithm
  double batch;
  double seed;
  double gap;
  double measure;
  std::array<double, 2> of_seed;  // two values that all runs of its seed share
  double loss;                    // the training loss's and the steps' own noise
  double steps;
  Random stream;
  int copies = 1;

  [[nodiscard]] double curve() const { return rate * rate / 2; }
  void add_to_both(double effect) {
    gap += effect;
    measure += effect;
  }
  void link(double correlation) {
    measure = correlation * gap + std::sqrt(1 - correlation * correlation) * measure;
  }
};

struct Grid {
  size_t batches;
  size_t seeds;
  bool baselines;
  std::string seed_column = "seed";
};

// May also put further columns into the table.
using Change = std::function<void(SimulatedRun&, Table&)>;

void put_run(Table& table, const Grid& grid, const SimulatedRun& run) {
  put(table, "lr", 1e-3 * std::exp(run.rate));
  put(table, "bs", 32 * (1 + run.batch));
  if (!grid.seed_column.empty()) put(table, grid.seed_column, run.seed);
  put(table, "gap", run.gap);
  put(table, "measure", run.measure);
  if (!grid.baselines) return;
  put(table, "train_loss", std::exp(run.loss / 2 - run.rate));
  put(table, "steps", std::round(3000 * std::exp(run.steps / 3 - run.rate / 4)));
}

Scenario scenario(const std::string& name, const Grid& grid, const Change& change) {
  const auto draw = [grid, change](Random stream) {
    constexpr size_t kRates = 6;
    Table table;
    for (size_t seed = 0; seed < grid.seeds; ++seed) {
      const std::array of_seed{normal(stream), normal(stream)};
      for (size_t cell = 0; cell < kRates * grid.batches; ++cell) {
        const size_t batch = cell / kRates;
        SimulatedRun run{static_cast<double>(cell % kRates),
                         static_cast<double>(batch),
                         static_cast<double>(seed),
                         normal(stream),
                         normal(stream),
                         of_seed,
                         normal(stream),
                         normal(stream),
                         Random(stream.bits())};
        change(run, table);
        for (int copy = 0; copy < run.copies; ++copy) put_run(table, grid, run);
      }
    }
    return table;
  };
  return {name, draw, {.gap = {"gap"}, .hyper = {"lr", "bs"}, .measures = {"measure"}}};
}

// The baselines move both, one of them on the scale of its logarithm.
Change with_baselines(const Grid& grid, const Change& change) {
  return [grid, change](SimulatedRun& run, Table& table) {
    change(run, table);
    if (grid.baselines) run.add_to_both(run.steps - 0.7 * run.loss);
  };
}

void curved(SimulatedRun& run, Table& /*table*/) { run.add_to_both(run.curve()); }

// One run in ten ends early, and is low in both.
bool stalls(SimulatedRun& run) {
  run.add_to_both(run.curve());
  if (run.stream.below(10) > 0) return false;
  run.add_to_both(-10);
  return true;
}

}  // namespace

Scenarios confounded_grids(size_t seeds, bool baselines) {
  using Run = SimulatedRun&;
  const std::vector<std::pair<std::string, std::function<void(Run)>>> effects{
      {"none", [](Run run) { run.add_to_both(-run.curve()); }},
      {"linear",
       [](Run run) { run.add_to_both(0.05 * std::exp(run.rate) + run.batch - run.curve()); }},
      {"curved", [](Run) {}},
      {"interacting", [](Run run) { run.add_to_both(run.rate * (run.batch == 0 ? 2 : -2)); }},
      {"unequal noise",
       [](Run run) {
         run.gap *= std::exp(run.rate - 2);
         run.measure *= std::exp(run.rate - 2);
       }},
      {"heavy tails",
       [](Run run) {
         run.gap = std::exp(1.5 * run.gap);
         run.measure = std::exp(1.5 * run.measure);
       }},
      {"ties",
       [](Run run) {
         run.gap = std::round(run.gap);
         run.measure = std::round(run.measure);
       }},
      {"shared by a seed",
       [](Run run) {
         run.gap += run.of_seed[0];
         run.measure += run.of_seed[1];
       }},
      {"missing runs", [](Run run) { run.copies = run.stream.below(5) == 0 ? 0 : 1; }}};
  const Grid grid{2, seeds, baselines};
  Scenarios scenarios;
  for (const auto& effect : effects) {
    scenarios.push_back(
        scenario(effect.first, grid, with_baselines(grid, [effect](Run run, Table& table) {
                   effect.second(run);
                   curved(run, table);
                 })));
  }
  return scenarios;
}

Scenario linked_grid(double link, size_t seeds, bool baselines) {
  const Grid grid{6, seeds, baselines};
  return scenario("linked", grid, with_baselines(grid, [link](SimulatedRun& run, Table&) {
                    run.link(link);
                    run.add_to_both(run.curve() + run.batch);
                  }));
}

Scenarios kinds_of_measure(size_t seeds, bool baselines) {
  using Run = SimulatedRun&;
  const Grid grid{6, seeds, baselines};
  const auto kind = [](const std::string& name, const Grid& own,
                       const std::function<double(Run, double)>& measure) {
    return scenario(name, own, [measure](Run run, Table&) {
      const double expected = run.curve() + 2 * run.batch;
      run.measure = measure(run, expected);
      run.gap += expected;
    });
  };
  const Grid with_loss{6, seeds, true};
  return {
      kind("an oracle", grid, [](Run run, double expected) { return expected + run.measure / 4; }),
      scenario("an oracle, where the batch size does not matter", grid,
               [](Run run, Table&) {
                 run.gap += run.curve();
                 run.measure = run.curve() + run.measure / 4;
               }),
      kind("an echo of the rate", grid,
           [](Run run, double) { return run.curve() + run.measure / 4; }),
      kind("pure noise", grid, [](Run run, double) { return run.measure; }),
      kind("a noisy copy of the training loss", with_loss,
           [](Run run, double) {
             const double loss = std::exp(run.loss / 2 - run.rate);
             run.gap =
                 std::exp(-run.rate) * run.gap / 3 - loss;  // the test loss less the training loss
             return loss * (1 + run.measure / 10);
           }),
      kind("an echo of the stopping time", with_loss,
           [](Run run, double expected) {
             run.gap += run.steps * (1 + run.rate / 5);
             return expected + run.measure + run.steps * (1.5 + run.rate / 5);
           }),
      kind("linked at 0.1 in 2,000 runs", {6, 56, baselines},
           [](Run run, double expected) {
             run.link(0.1);
             return expected + run.measure;
           }),
      kind("reversed within cells", grid,
           [](Run run, double expected) {
             run.link(0.6);
             return run.measure - expected;
           }),
      kind("linked through the seed", grid,
           [](Run run, double expected) {
             run.gap += 2 * run.of_seed[0];
             return expected + run.measure +
                    2 * (0.9 * run.of_seed[0] + std::sqrt(0.19) * run.of_seed[1]);
           }),
      scenario("low in stalled runs", grid, [](Run run, Table&) { stalls(run); })};
}

Scenarios untidy_exports() {
  using Run = SimulatedRun&;
  const Grid grid{2, 6, false};
  const Grid unseeded{2, 6, false, ""};
  // These shifts are too small to be taken for stalls, so the column must be understood.
  const auto marked = [&](const std::string& name, const std::string& column,
                          const std::string& usual, const std::string& odd) {
    return scenario(name, grid, [=](Run run, Table& table) {
      const bool is_odd = run.stream.below(4) == 0;
      run.add_to_both(run.curve() - (is_odd ? 2.5 : 0));
      put(table, column, is_odd ? odd : usual);
    });
  };
  const auto epochs = [](const std::string& name, const Grid& own) {
    Scenario log = scenario(name, own, [](Run run, Table& table) {
      run.copies = 5;
      for (int epoch = 1; epoch <= run.copies; ++epoch) put(table, "epoch", epoch);
      curved(run, table);
    });
    log.draw = [draw = log.draw](Random stream) {
      Table table = draw(stream);
      for (Column& column : table.columns) {
        if (column.name != "gap" && column.name != "measure") continue;
        for (size_t row = 0; row < table.rows(); ++row)
          column.numbers[row] += table.columns[0].numbers[row] + normal(stream);
      }
      return table;
    };
    return log;
  };
  Scenarios scenarios{marked("crashed runs", "State", "finished", "crashed"),
                      marked("pruned trials", "state", "COMPLETE", "PRUNED"),
                      marked("runs that did not converge", "status", "ok", "max_steps"),
                      marked("doubtful values", "measure_status", "ok", "outlier"),
                      marked("unequal iterates", "recorded_iterates", "1000", "300"),
                      marked("an omitted optimizer", "optimizer", "sgd", "adam"),
                      scenario("an omitted number", unseeded,
                               [](Run run, Table& table) {
                                 const bool is_high = run.stream.below(2) == 0;
                                 run.add_to_both(run.curve() + (is_high ? 2.5 : 0));
                                 put(table, "temperature", is_high ? 0.5 : 0.1);
                               }),
                      scenario("two seeds under other names", {2, 6, false, "model_seed"},
                               [](Run run, Table& table) {
                                 const double fold = std::fmod(run.seed + run.rate, 3);
                                 run.add_to_both(run.curve() + run.of_seed[0] + fold);
                                 put(table, "fold", fold);
                               }),
                      scenario("every row twice, and no seed", unseeded,
                               [](Run run, Table& table) {
                                 run.copies = 2;
                                 curved(run, table);
                               }),
                      epochs("a row for each epoch", grid),
                      epochs("the same, and no seed", unseeded),
                      scenario("a blank setting", grid,
                               [](Run run, Table& table) {
                                 const bool is_blank = run.seed < 3;
                                 run.add_to_both(run.curve() + (is_blank ? 2.5 : 0));
                                 put(table, "dropout", is_blank ? kMissing : 0.1);
                               }),
                      scenario("held-out scores and times", grid,
                               [](Run run, Table& table) {
                                 curved(run, table);
                                 put(table, "val_loss", run.gap + run.loss / 4);
                                 put(table, "eval/accuracy", run.steps / 4 - run.gap);
                                 put(table, "_runtime", run.gap + run.steps);
                               }),
                      scenario("six groups of --by", {6, 6, false}, curved)};
  for (Scenario& each : scenarios) each.options.measures.clear();
  scenarios.back().options.by = "bs";
  return scenarios;
}

}  // namespace phdim
