// What goes into a measure, and what comes out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "phdim/measure/reading_status.hpp"

namespace phdim {

struct MeasureOptions {
  double alpha = 1;             // the power of each edge length in a lifetime sum
  int draws = 4;                // subsets at each size; 1 is the paper's estimator
  std::optional<double> scale;  // t of the magnitude
  uint64_t seed = 0;
  // The points are a recording's. Its steps are no lattice, and the recorder judged its rounding.
  bool recorded = false;

  void validate() const;
};

// The least-squares line through (log size, mean log E_α).
struct LogLogFit {
  std::vector<size_t> sizes;
  std::vector<double> log_sums;
  double slope = 0;
  double slope_error = 0;
  double intercept = 0;
  double r2 = 0;
};

struct Reading {
  std::string name;
  std::optional<double> value;
  std::string reason;           // why there is no value, or why the status is not "ok"
  std::optional<double> scale;  // of a measure that has one
  // Estimates have a status, and then also what follows. Exact measures have none, and an error
  // only if they come from a subset of the losses.
  std::optional<ReadingStatus> status;
  std::optional<double> std_error;
  std::optional<double> choice_error;  // the part of it that such a subset causes
  std::optional<LogLogFit> fit;
  size_t repeated_points = 0;   // at distance zero from an earlier one, and left out
  bool likely_too_low = false;  // the estimator's bias is 5% or more at such a value

  // Keeps the value.
  void flag(const Doubt& doubt) {
    status = doubt.status;
    reason = doubt.reason;
  }
  // Keeps the name alone, and gives an estimate the status.
  void withhold(const Doubt& doubt) {
    *this = {.name = name,
             .reason = doubt.reason,
             .status = status ? std::optional(doubt.status) : std::nullopt};
  }
};
using Readings = std::vector<Reading>;

}  // namespace phdim
