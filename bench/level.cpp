// phdim-level TABLES [PART [FOLDER]] simulates that many tables of each kind, and prints a line of
// JSON for each kind. With a folder it leaves the tables there. bench/level.py is its front.
#include <fmt/format.h>
#include <malloc.h>

#include "audit/simulation.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/json.hpp"
#include "phdim/report/audit_words.hpp"

namespace phdim {
namespace {

class Level {
 public:
  Level(size_t tables, std::string part, std::filesystem::path folder)
      : tables_(tables), part_(std::move(part)), folder_(std::move(folder)) {}

  void run(const std::string& part, const std::string& design, bool baselines,
           const Scenarios& scenarios) {
    if (part_ != "all" && part_ != part) return;
    for (const Scenario& scenario : scenarios) {
      const Outcomes outcomes = simulate(scenario, tables_, kPermutations);
      Json line{{"part", part},
                {"design", design},
                {"baselines", baselines},
                {"kind", scenario.name},
                {"adds", outcomes.share(outcomes.adds)},
                {"little", outcomes.share(outcomes.adds_little)},
                {"refused", outcomes.share(outcomes.refused)},
                {"hyper", scenario.options.hyper},
                {"covers_zero", outcomes.coverage("partial_spearman", 0)},
                {"covers_half", outcomes.coverage("partial_spearman", 0.5)}};
      for (const auto& [word, count] : outcomes.words)
        line["words"][std::string(name_of(word))] = outcomes.share(count);
      for (const auto& [statistic, intervals] : outcomes.intervals) {
        // A hyperparameter that moves nothing has an agreement in too few tables to count.
        if (10 * intervals.size() >= tables_)
          line["coverage"][statistic] = outcomes.coverage(statistic);
      }
      if (part == "grids") line["paper"] = papers_rejections(scenario, tables_, kPermutations);
      if (!folder_.empty()) line["tables"] = save(scenario);
      fmt::print("{}\n", line.dump());
      std::fflush(stdout);
    }
  }

 private:
  static constexpr size_t kPermutations = 999;
  static constexpr size_t kMostSaved = 100;  // for the peer, which is slow

  std::string save(const Scenario& scenario) {
    std::string text;
    for (size_t table = 0; table < std::min(tables_, kMostSaved); ++table)
      text += to_csv(scenario.draw(stream_of(scenario, table))) + "\n";
    const std::filesystem::path path = folder_ / fmt::format("{}.csv", saved_++);
    write_file(path, text);
    return path;
  }

  size_t tables_;
  std::string part_;
  std::filesystem::path folder_;
  size_t saved_ = 0;
};

}  // namespace
}  // namespace phdim

int main(int argc, char** argv) {
  using namespace phdim;
  // Each fit frees and allocates the same matrices. Kept in the heap, they cost no page faults.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 512 << 20);
  Level level(argc > 1 ? std::stoul(argv[1]) : 1000, argc > 2 ? argv[2] : "all",
              argc > 3 ? argv[3] : "");
  level.run("exports", "6 × 2 × 6", false, untidy_exports());
  for (const bool baselines : {false, true}) {
    for (const size_t seeds : {3, 10})
      level.run("grids", fmt::format("6 × 2 × {}", seeds), baselines,
                confounded_grids(seeds, baselines));
    level.run("measures", "6 × 6 × 5", baselines, kinds_of_measure(5, baselines));
    for (const size_t seeds : {2, 3})
      level.run("power", fmt::format("6 × 6 × {}", seeds), baselines,
                {linked_grid(0.4, seeds, baselines)});
    level.run("search power", "200 × 6", baselines, confounded_searches(200, 6, baselines, 0.5));
    level.run("search power", "60 × 2", baselines, confounded_searches(60, 2, baselines, 0.5));
    for (const size_t count : {1, 2, 6})
      level.run("small searches", fmt::format("60 × {}", count), baselines,
                confounded_searches(60, count, baselines));
    for (const size_t count : {2, 6})
      level.run("searches", fmt::format("200 × {}", count), baselines,
                confounded_searches(200, count, baselines));
    for (const size_t count : {2, 6})
      level.run("large searches", fmt::format("1,000 × {}", count), baselines,
                confounded_searches(1000, count, baselines));
    level.run("single grids", "2⁵ × 3 grid", baselines,
              confounded_single_grids({2, 2, 2, 2, 2, 3}, baselines));
    level.run("single grids", "4 × 4 × 4 grid", baselines,
              confounded_single_grids({4, 4, 4}, baselines));
    level.run("single grids", "6 × 6 grid", baselines, confounded_single_grids({6, 6}, baselines));
  }
}
