#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace phdim {

inline constexpr double kSignificance = 0.05;
inline constexpr double kNormalQuantile = 1.96;  // of a 95% interval

// A histogram of a statistic over the permutations.
struct NullDistribution {
  double low = 0;
  double high = 0;
  std::vector<size_t> counts;
};

// Why a finding has no value, or what it leaves out. report/audit_words.cpp puts it into words.
enum class Remark : uint8_t {
  kNone,
  kTooFewRuns,
  kTooFewCells,
  kConstantGap,
  kConstantMeasure,
  kGapConstantWithinCells,
  kMeasureConstantWithinCells,
  kNothingLeftOfGap,
  kNothingLeftOfMeasure,
  kNoNeighbouringCells,
  kGapsWithinNoise,
  kOneHyperparameter,
  kNoSharedHyperparameters,
  // These come with a value, and with a `count`.
  kSlicesLeftOut,
  kOverSeeds,
  kOnSubset,
  kOddRunsLeftOut,
  kFewerPermutations,
};

struct Finding {
  std::string statistic;
  std::optional<double> value;
  size_t n = 0;  // the runs that it rests on
  Remark remark = Remark::kNone;
  size_t count = 0;
  std::optional<double> low;  // the 95% interval
  std::optional<double> high;
  std::optional<double> p_value;
  bool approximate = false;  // without replicates no p-value is exact
  NullDistribution null;
  std::string measure;
  std::string group;    // empty for the whole table, else like batch_size=32
  std::string against;  // the other measure, in a comparison

  [[nodiscard]] bool significant() const { return p_value && *p_value <= kSignificance; }
  [[nodiscard]] bool lies_within(double bound) const {
    return low && high && *low >= -bound && *high <= bound;
  }
  [[nodiscard]] bool lies_beyond(double bound) const {
    return low && high && (*low > bound || *high < -bound);
  }
};

using Findings = std::vector<Finding>;

}  // namespace phdim
