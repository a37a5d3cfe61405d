// The audit's tables. Each has a row for each of `measures`.
#pragma once

#include "phdim/audit/audit.hpp"
#include "phdim/report/sheet.hpp"

namespace phdim {

struct SheetColumn {
  std::string title;
  std::string statistic;
  Cell (*show)(const Finding&);
  std::string group;  // inside the sheet's own group
};

class AuditSheets {
 public:
  explicit AuditSheets(const Audit& audit);

  // In the table's order; if there are many, the most strongly correlated first.
  [[nodiscard]] const std::vector<const Series*>& measures() const { return measures_; }
  [[nodiscard]] const Verdict& verdict(const Series& measure, const std::string& group) const;

  // Columns without any value are left out.
  [[nodiscard]] Sheet make(const std::string& name, const std::string& group,
                           const std::vector<SheetColumn>& columns) const;
  [[nodiscard]] Sheet verdicts(const std::string& group) const;
  // Lines like "predictive (2): a, b", of the measures from the `first` on.
  [[nodiscard]] std::vector<std::string> names_by_verdict(const std::string& group,
                                                          size_t first = 0) const;

 private:
  const Audit& audit_;
  std::vector<const Series*> measures_;
};

// "96 runs in 32 configurations of a and b".
std::string describe_runs(const Runs& runs);

}  // namespace phdim
