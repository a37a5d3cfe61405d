// The figures that show the runs themselves.
#pragma once

#include "phdim/report/audit_figures.hpp"

namespace phdim {

// A measure against the gap. Colour is the paper's control, and the marker `by` or `within`.
MaybeFigure scatter_figure(const AuditGroup& group, const Series& measure);

// The mean of a series at each level of the sweep, with its standard deviation.
MaybeFigure sweep_figure(const Runs& runs, const Series& series);

}  // namespace phdim
