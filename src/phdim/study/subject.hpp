#pragma once

#include "phdim/report/audit_report.hpp"
#include "phdim/study/plan.hpp"

namespace phdim {

// What a study trained, on which data, and what its gap is. `table` has its results.
Subject subject_of(const Plan& plan, const Table& table);

}  // namespace phdim
