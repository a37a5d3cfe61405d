// An audit for programs and for the terminal.
#pragma once

#include "phdim/audit/audit.hpp"
#include "phdim/io/json.hpp"

namespace phdim {

Json audit_json(const Audit& audit);

// The verdicts and main figures, on one screen.
std::string audit_text(const Audit& audit);

}  // namespace phdim
