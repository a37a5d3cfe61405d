#pragma once

#include "phdim/audit/audit.hpp"
#include "phdim/report/gnuplot.hpp"

namespace phdim {

// A measure against the gap, coloured by the control and marked by `within`, or by `by` if given.
Figure scatter_figure(const Runs& runs, const Series& measure);

// The mean of a series at each level of the sweep, with a band of one standard deviation.
Figure sweep_figure(const Runs& runs, const Series& series);

struct NullPanel {
  std::string title;
  const Finding* test;
};

// Null distributions with the observed value marked, three to a row.
Figure null_figure(const std::string& name, const std::vector<NullPanel>& panels);

// H0 and H1 as graphs.
Figure hypotheses_figure();

}  // namespace phdim
