// The numbers of each figure. python/phdim/_report/figures.py draws them.
#pragma once

#include "phdim/report/audit_group.hpp"
#include "phdim/report/page.hpp"

namespace phdim {

// Each of these is none if the audit has nothing to show in it.
using MaybeFigure = std::optional<Figure>;

// τ and the partial ρ of every measure, with intervals, verdicts and baselines.
MaybeFigure ranking_figure(const AuditGroup& group);
// Measures against hyperparameters: the agreement or, in a random search, the transfer.
MaybeFigure map_figure(const AuditGroup& group);
// Each |τ| less the rival's.
MaybeFigure versus_figure(const AuditGroup& group);
// Each measure's CMI against its null distribution.
MaybeFigure cmi_figure(const AuditGroup& group);
// One measure's conditional tests against their null distributions, level by level.
MaybeFigure nulls_figure(const AuditGroup& group, const Series& measure);

// One of the figures here or in run_figures.hpp, by the name of its kind. Refuses an unknown kind,
// measure or group, and a figure with nothing to show.
Figure figure_named(const Audit& audit, const std::string& kind, const std::string& measure,
                    const std::string& group);

}  // namespace phdim
