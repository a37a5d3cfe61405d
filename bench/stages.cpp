// What no command times alone: the peak of the cores, and single permutation tests.
#include <benchmark/benchmark.h>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "stages.cpp"
// foreach_target.h must come first.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {

// Returns the operations done. Twelve independent sums keep every multiplier busy.
double multiply_and_add(float factor) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<float> tag;
  constexpr int kRounds = 1'000'000;
  constexpr int kSums = 12;
  hn::Vec<decltype(tag)> sums[kSums];
  for (int at = 0; at < kSums; ++at) sums[at] = hn::Set(tag, static_cast<float>(at));
  const auto same = hn::Set(tag, factor);
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, same, same);
  }
  auto total = same;
  for (const auto& sum : sums) total = hn::Add(total, sum);
  benchmark::DoNotOptimize(hn::GetLane(total));
  return 2.0 * kRounds * kSums * static_cast<double>(hn::Lanes(tag));
}

}  // namespace phdim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include <atomic>

#include "phdim/audit/statistics/cmi.hpp"
#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/io/table_file.hpp"

namespace phdim {
HWY_EXPORT(multiply_and_add);

void peak(benchmark::State& state) {
  std::atomic<double> operations = 0;
  while (state.KeepRunning()) {
    parallel_for(16 * static_cast<size_t>(Execution().thread_count()), {}, "",
                 [&](size_t) { operations += HWY_DYNAMIC_DISPATCH(multiply_and_add)(0.5F); });
  }
  state.counters["value"] = {operations, benchmark::Counter::kIsRate};
}
BENCHMARK(peak)->UseRealTime();

void add_benchmarks(const Sample& sample) {
  const auto add_test = [](const char* name, const std::function<Finding()>& test) {
    benchmark::RegisterBenchmark(name, [test](benchmark::State& state) {
      while (state.KeepRunning()) state.counters["value"] = test().value.value_or(0);
    });
  };
  add_test("spearman", [&] {
    return spearman_test("", Ranking(sample.measure), Ranking(sample.gap), Permutations());
  });
  add_test("kendall", [&] {
    return kendall_test("", Ranking(sample.measure), Ranking(sample.gap), Permutations());
  });
  add_test("cmi", [&] { return neighbour_cmi(sample, Permutations(2499)); });
}

}  // namespace phdim

// The tests need a table with the columns lr, gap and measure as the argument.
int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) return benchmark::RunSpecifiedBenchmarks() == 0 ? 1 : 0;
  const auto runs =
      phdim::Runs::from_table(phdim::read_table(argv[1]), {.gap = {"gap"}, .hyper = {"lr"}});
  const phdim::Sample sample(runs, runs.measures.at(0), phdim::first_rows(runs.size()));
  phdim::add_benchmarks(sample);
  benchmark::RunSpecifiedBenchmarks();
}
#endif
