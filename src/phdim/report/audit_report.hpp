#pragma once

#include "phdim/audit/audit.hpp"
#include "phdim/report/page.hpp"

namespace phdim {

// `alerts` stand at the top: what a reader must know before the verdicts.
Page audit_report(const Audit& audit, const std::string& subject,
                  const std::vector<std::string>& alerts = {});

}  // namespace phdim
