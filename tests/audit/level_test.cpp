// A quick version of bench/level.cpp. The margins allow for its fewer tables.
#include <map>

#include "audit/simulation.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

using enum Verdict::Word;

// The sanitizers make Eigen fifty times slower. They look for faults, which a few tables show.
#ifdef NDEBUG
constexpr bool kCounts = true;
#else
constexpr bool kCounts = false;
#endif

class Simulated : public testing::Test {
 protected:
  void SetUp() override {
    if (!kCounts) GTEST_SKIP() << "too slow without optimisation";
  }

  static void expect_level(const Scenarios& scenarios, size_t tables, double most) {
    for (const Scenario& scenario : scenarios) {
      const Outcomes outcomes = simulate(scenario, tables);
      EXPECT_LE(outcomes.share(outcomes.adds), most) << scenario.name;
    }
  }
};

TEST(EveryKindOfTable, GetsAnAnswerOrIsRefused) {
  for (const Scenarios& scenarios :
       {confounded_grids(3, true), untidy_exports(), confounded_searches(20, 2, true)}) {
    for (const Scenario& scenario : scenarios)
      EXPECT_EQ(simulate(scenario, 1, 19).refused, scenario.name == "the same, and no seed" ? 1 : 0)
          << scenario.name;
  }
}

TEST_F(Simulated, TheLevelHoldsUnderEveryKindOfConfounding) {
  for (const bool baselines : {false, true})
    expect_level(confounded_grids(3, baselines), 1000, 0.07);
}

TEST_F(Simulated, TheLevelHoldsInUntidyExports) { expect_level(untidy_exports(), 1000, 0.07); }

TEST_F(Simulated, TheLevelHoldsWithoutReplicates) {
  for (const bool baselines : {false, true}) {
    expect_level(confounded_searches(60, 2, baselines), 100, 0.1);
    expect_level(confounded_single_grids({6, 6}, baselines), 20, 0);
  }
}

TEST_F(Simulated, TheStraightLineLosesItsLevelWhereTheEffectIsCurved) {
  EXPECT_GT(papers_rejections(named(confounded_grids(10, false), "curved"), 50).first, 0.9);
}

TEST_F(Simulated, ATrueLinkIsFoundAndCovered) {
  const Outcomes grids = simulate(linked_grid(0.4, 3, false), 400);
  EXPECT_GT(grids.share(kPredictive), 0.87);
  for (const char* statistic : {"partial_spearman", "configuration_kendall", "agreement,vary=lr"})
    EXPECT_GT(grids.coverage(statistic), 0.91) << statistic;
  const Outcomes searches = simulate(named(confounded_searches(200, 6, false, 0.5), "smooth"), 30);
  EXPECT_GT(searches.share(kPredictive), 0.7);
}

TEST_F(Simulated, EachKindOfMeasureGetsItsVerdict) {
  for (const bool baselines : {false, true}) {
    const Scenarios kinds = kinds_of_measure(5, baselines);
    const auto of = [&](const std::string& name, size_t tables = 100) {
      return simulate(named(kinds, name), tables);
    };
    EXPECT_GE(of("an oracle").share(kRanks), 0.85);
    EXPECT_GE(of("an oracle, where the batch size does not matter").share(kRanks), 0.85);
    const Outcomes echo = of("an echo of the rate");
    EXPECT_GE(echo.share(kConfounded), 0.82);
    for (const Verdict& verdict : echo.verdicts) {
      if (verdict.verdict == kConfounded) {
        EXPECT_EQ(verdict.fails_on, std::vector<std::string>{"bs"});
      }
    }
    EXPECT_GE(of("reversed within cells").share(kMixed), 0.95);
    EXPECT_EQ(of("linked at 0.1 in 2,000 runs", 10).adds_little, 10);
    EXPECT_LE(of("linked through the seed").adds_little, 10);
    for (const char* name : {"a noisy copy of the training loss", "an echo of the stopping time",
                             "low in stalled runs"})
      EXPECT_LE(of(name).share(kPredictive), 0.1) << name;
  }
}

TEST_F(Simulated, EveryTestHoldsItsLevelOnIndependentColumns) {
  for (const bool on_a_grid : {true, false}) {
    std::map<std::string, int> rejections;
    for (uint64_t seed = 0; seed < 200; ++seed) {
      Random stream(seed);
      Table table{{{"lr"}, {"gap"}, {"measure"}}};
      for (int row = 0; row < 100; ++row) {
        for (Column& column : table.columns)
          column.push_number(on_a_grid && column.name == "lr" ? row % 10 : stream.uniform());
      }
      for (const Finding& finding :
           audit(table, {.gap = {"gap"}, .hyper = {"lr"}, .permutations = 39, .seed = seed})
               .findings) {
        if (finding.p_value) rejections[finding.statistic] += finding.significant();
      }
    }
    EXPECT_EQ(rejections.size(), on_a_grid ? 7 : 6);
    for (const auto& [test, count] : rejections) EXPECT_NEAR(count, 10, 9) << test;
  }
}

}  // namespace
}  // namespace phdim
