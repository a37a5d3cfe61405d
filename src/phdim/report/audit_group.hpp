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

// The whole table or one level of `by`, as reports show it: the measures that rank best come first.
class AuditGroup {
 public:
  AuditGroup(const Audit& whole, std::string group);

  const Audit& audit;
  const std::string name;
  std::vector<const Series*> contestants;  // with the baselines
  std::vector<const Series*> measures;

  [[nodiscard]] const Finding& find(const Series& measure, const std::string& statistic,
                                    const std::string& inner = "") const;
  // Null for a baseline that is no measure.
  [[nodiscard]] const Verdict* verdict(const Series& measure) const;
  // What the measures are compared with.
  [[nodiscard]] const std::string& rival() const;

  // A row for each measure. Columns without any value are left out.
  [[nodiscard]] Sheet sheet(const std::string& title,
                            const std::vector<SheetColumn>& columns) const;
  // Both answers and the verdict, with the baselines.
  [[nodiscard]] Sheet answers() const;
  [[nodiscard]] Sheet reasons() const;

  // Lines like "ranks (2): a, b", of the contestants from the `first` on, with at most `most`
  // names.
  [[nodiscard]] std::vector<std::string> names_by_verdict(size_t first, size_t most) const;
  // A sentence or two on which measures rank better than the rival.
  [[nodiscard]] std::string head_to_head() const;

 private:
  std::map<std::string, const Verdict*> verdicts_;
};

}  // namespace phdim
