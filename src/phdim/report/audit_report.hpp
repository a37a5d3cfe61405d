#pragma once

#include "phdim/audit/audit.hpp"
#include "phdim/report/page.hpp"

namespace phdim {

// What the reader must be told that the table does not say. Each part may be empty.
struct Subject {
  std::string name;         // of the file or the study
  std::string description;  // the model and the data
  std::string gap;          // what the gap is
  std::vector<std::string> alerts;
};

Page audit_report(const Audit& audit, const Subject& subject);

// The report's first screen, for a notebook.
Page audit_summary(const Audit& audit, const Subject& subject);

// The page of a study that has nothing to audit yet.
Page empty_report(const Subject& subject);

}  // namespace phdim
