#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace phdim {

inline constexpr double kSignificance = 0.05;

// A histogram of a statistic over the permutations.
struct NullDistribution {
  double low = 0;
  double high = 0;
  std::vector<size_t> counts;
};

struct Finding {
  std::string statistic;
  std::optional<double> value;
  size_t n = 0;               // the runs that it rests on
  std::string note;           // why there is no value, or what was left out
  std::optional<double> low;  // the 95% interval
  std::optional<double> high;
  std::optional<double> p_value;
  bool approximate = false;  // without replicates no test holds its level
  NullDistribution null;
  std::string measure;
  std::string group;  // empty for the whole table, else like batch_size=32

  [[nodiscard]] bool significant() const { return p_value && *p_value <= kSignificance; }
};

using Findings = std::vector<Finding>;

struct Verdict {
  std::string measure;
  std::string group;
  std::string verdict;  // predictive, confounded, uncorrelated or inconclusive
  std::string summary;  // a few words
  std::string reason;
  std::optional<double> adjusted_p_value;  // of partial_spearman, after Holm's correction
};

}  // namespace phdim
