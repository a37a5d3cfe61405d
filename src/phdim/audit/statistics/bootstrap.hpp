// Intervals for the correlations. With replicates whole seeds are resampled, so an interval
// describes running this grid again. Without them, rows are.
#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

class Bootstrap {
 public:
  // Every measure of these `rows` gets the same resamples.
  Bootstrap(const Runs& runs, const Rows& rows, Random stream);

  // Gives `spearman`, `kendall` and `granulated_kendall` among `findings` their intervals, and
  // returns each resample's |ρ|.
  std::vector<double> add_intervals(const Sample& sample, Findings& findings) const;

  // From the statistic in each resample, NaN where it is undefined.
  void set_interval(Finding& finding, std::vector<double> resampled) const;

 private:
  bool by_seed_;
  Rows units_;  // the seeds or rows
  Random stream_;
  size_t resamples_;
};

}  // namespace phdim
