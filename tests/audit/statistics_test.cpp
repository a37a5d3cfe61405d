#include <rapidcheck.h>

#include <cmath>

#include "phdim/audit/answers/verdicts.hpp"
#include "phdim/audit/statistics/cmi_kernel.hpp"
#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/kendall.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

std::vector<double> tied_values(size_t count, Random& stream) {
  const size_t levels = size_t{2} << stream.below(10);
  std::vector<double> values{-1};  // so never constant
  while (values.size() < count) values.push_back(static_cast<double>(stream.below(levels)));
  return values;
}

TEST(Kendall, EqualsTheCountOverAllPairs) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random stream(seed);
    const std::vector<double> x = tied_values(2 + stream.below(400), stream);
    const std::vector<double> y = tied_values(x.size(), stream);
    const auto over_pairs = [](const std::vector<double>& first,
                               const std::vector<double>& second) {
      double sum = 0;
      for (size_t i = 0; i < first.size(); ++i) {
        for (size_t j = 0; j < i; ++j)
          sum += std::clamp((first[i] - first[j]) * (second[i] - second[j]), -1.0, 1.0);
      }
      return sum;
    };
    const double truth = over_pairs(x, y) / std::sqrt(over_pairs(x, x) * over_pairs(y, y));
    RC_ASSERT(std::abs(kendall(Ranking(x), Ranking(y)).value_or(9) - truth) < 1e-12);
  }));
}

TEST(Correlations, CountAWeightedRunThatManyTimes) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random stream(seed);
    const std::vector<double> x = tied_values(3 + stream.below(100), stream);
    const std::vector<double> y = tied_values(x.size(), stream);
    std::vector<float> weights;
    Rows repeated;
    for (uint32_t run = 0; run < x.size(); ++run) {
      const size_t times = run < 2 ? 1 : stream.below(4);
      weights.push_back(static_cast<float>(times));
      repeated.insert(repeated.end(), times, run);
    }
    for (const auto correlate : {spearman, kendall}) {
      RC_ASSERT(std::abs(correlate(Ranking(x), Ranking(y), weights).value_or(9) -
                         correlate(Ranking(pick(x, repeated)), Ranking(pick(y, repeated)), {})
                             .value_or(0)) < 1e-12);
    }
  }));
}

TEST(Kendall, WithoutEachRunEqualsKendallOfTheRest) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random stream(seed);
    const std::vector<double> x = tied_values(3 + stream.below(40), stream);
    const std::vector<double> y = tied_values(x.size(), stream);
    const std::vector<double> taus = kendall_without_each(Ranking(x), Ranking(y));
    for (uint32_t run = 0; run < x.size(); ++run) {
      Rows rest = first_rows(x.size());
      std::erase(rest, run);
      RC_ASSERT(std::abs(taus[run] -
                         kendall(Ranking(pick(x, rest)), Ranking(pick(y, rest))).value_or(0)) <
                1e-12);
    }
  }));
}

TEST(Holm, MatchesAWorkedExample) {
  EXPECT_THAT(holm(std::vector{0.01, 0.04, 0.03, 0.005}),
              testing::Pointwise(testing::DoubleEq(), {0.03, 0.06, 0.06, 0.02}));
}

TEST(CmiKernel, FindsTheKthNeighbourOnEveryInstructionSet) {
  on_every_instruction_set([] {
    constexpr size_t kRuns = 3 * kCmiPadding;
    constexpr size_t kNeighbours = 9;
    Random stream(1);
    std::vector<int16_t> x{50};
    std::vector<int16_t> z{0};
    std::vector<int16_t> yz{0};
    std::vector<int> in_xyz{0};
    while (x.size() < kRuns) {
      x.push_back(static_cast<int16_t>(stream.below(kRuns)));
      z.push_back(static_cast<int16_t>(stream.below(kRuns)));
      yz.push_back(std::max(z.back(), static_cast<int16_t>(stream.below(kRuns))));
      in_xyz.push_back(std::max<int>(yz.back(), std::abs(x.back() - x[0])));
    }
    std::ranges::sort(in_xyz);
    size_t in_xz = 0;
    for (size_t run = 0; run < kRuns; ++run)
      in_xz += std::max<int>(z[run], std::abs(x[run] - x[0])) < in_xyz[kNeighbours] ? 1 : 0;
    for (const int16_t guess : std::initializer_list<int16_t>{0, 40, 900}) {
      const Ball ball = ball_of({x.data(), x[0], yz.data(), z.data(), kRuns}, kNeighbours, guess);
      EXPECT_EQ(ball.radius, in_xyz[kNeighbours]);
      EXPECT_EQ(ball.in_xz, in_xz);
    }
  });
}

}  // namespace
}  // namespace phdim
