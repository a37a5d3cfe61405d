#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// Kendall's τ between the configurations' mean measure and mean gap. With replicates its interval
// comes from resampling the seeds of each, and describes running this grid again. Without them it
// comes from the jackknife, and describes drawing the configurations again.
class ConfigurationKendall {
 public:
  ConfigurationKendall(const Sample& sample, Random stream);

  [[nodiscard]] const Finding& finding() const { return finding_; }
  // `kendall_difference`: this |τ| less that of another measure of the same runs and stream.
  [[nodiscard]] Finding less(const ConfigurationKendall& other) const;

 private:
  [[nodiscard]] double margin(const std::vector<double>& draws) const;

  Finding finding_{"configuration_kendall"};
  size_t cells_;
  bool replicated_;
  std::vector<double> draws_;  // τ in each resample, or without each configuration
};

}  // namespace phdim
