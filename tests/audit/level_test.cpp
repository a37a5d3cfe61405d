// A quick version of bench/level.cpp. The margins allow for its fewer tables.
#include <map>

#include "audit/simulation.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

TEST(Level, HoldsUnderEveryKindOfConfounding) {
  for (const std::string_view effect : kEffects)
    EXPECT_LE(rejection_rates({effect, 3}, 300, 99)[0], 0.09) << effect;
}

TEST(Level, IsLostByTheStraightLineWhereTheEffectIsCurved) {
  EXPECT_GT(rejection_rates({"curved", 10}, 50, 99)[1], 0.9);
}

TEST(Power, FindsACorrelationOfOneHalf) {
  EXPECT_GT(rejection_rates({"curved", 10, 6, 1, 0.5}, 200, 199)[0], 0.8);
}

TEST(Verdicts, CallAnEchoOfTheHyperparametersConfounded) {
  for (const std::string_view effect : {"curved", "shared by a seed"}) {
    std::map<std::string, int> counts;
    for (uint64_t table = 0; table < 60; ++table)
      ++counts[audit(Scenario{effect, 5, 6, 6}.draw(Random(table)), kSimulationOptions)
                   .verdicts[0]
                   .verdict];
    EXPECT_GE(counts["confounded"], 53) << effect;
  }
}

TEST(Level, HoldsInEveryTestOnIndependentColumns) {
  for (const bool on_a_grid : {true, false}) {
    std::map<std::string, int> rejections;
    for (uint64_t seed = 0; seed < 200; ++seed) {
      Random stream(seed);
      Table table{{{"lr"}, {"gap"}, {"measure"}}};
      for (int row = 0; row < 200; ++row) {
        for (Column& column : table.columns)
          column.push_number(on_a_grid && column.name == "lr" ? row % 10 : stream.uniform());
      }
      for (const Finding& finding :
           audit(table, {.gap = {"gap"}, .hyper = {"lr"}, .permutations = 39, .seed = seed})
               .findings) {
        if (finding.p_value) rejections[finding.statistic] += finding.significant();
      }
    }
    EXPECT_EQ(rejections.size(), 7);
    for (const auto& [test, count] : rejections) EXPECT_NEAR(count, 10, 9) << test;
  }
}

}  // namespace
}  // namespace phdim
