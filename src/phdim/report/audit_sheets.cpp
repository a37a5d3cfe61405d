#include "phdim/report/audit_sheets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "phdim/core/text.hpp"

namespace phdim {

AuditSheets::AuditSheets(const Audit& audit) : audit_(audit) {
  for (const Series& measure : audit.runs.measures) measures_.push_back(&measure);
  if (measures_.size() <= 10) return;
  std::ranges::stable_sort(measures_, std::greater(), [&](const Series* measure) {
    return std::abs(audit.find(measure->name, "spearman").value.value_or(0));
  });
}

const Verdict& AuditSheets::verdict(const Series& measure, const std::string& group) const {
  return *std::ranges::find_if(audit_.verdicts, [&](const Verdict& verdict) {
    return verdict.measure == measure.name && verdict.group == group;
  });
}

Sheet AuditSheets::make(const std::string& name, const std::string& group,
                        const std::vector<SheetColumn>& columns) const {
  Sheet sheet{name + "-" + group, {"measure"}};
  for (const Series* measure : measures_) sheet.rows.push_back({{measure->name}});
  for (const SheetColumn& column : columns) {
    const auto finding = [&](const Series* measure) -> const Finding& {
      return audit_.find(measure->name, column.statistic, subgroup(group, column.group));
    };
    if (std::ranges::none_of(
            measures_, [&](const Series* measure) { return finding(measure).value.has_value(); }))
      continue;
    sheet.header.push_back(column.title);
    for (size_t row = 0; row < measures_.size(); ++row)
      sheet.rows[row].push_back(column.show(finding(measures_[row])));
  }
  return sheet;
}

std::vector<std::string> AuditSheets::names_by_verdict(const std::string& group,
                                                       size_t first) const {
  std::vector<std::string> lines;
  for (const char* kind : {"predictive", "confounded", "uncorrelated", "inconclusive"}) {
    std::vector<std::string> names;
    for (const Series* measure : std::span(measures()).subspan(first)) {
      if (verdict(*measure, group).verdict == kind) names.push_back(measure->name);
    }
    if (!names.empty())
      lines.push_back(fmt::format("{} ({}): {}", kind, names.size(), fmt::join(names, ", ")));
  }
  return lines;
}

Sheet AuditSheets::verdicts(const std::string& group) const {
  Sheet sheet{"verdicts-" + group, {"measure", "verdict", "reason"}};
  for (const Series* measure : measures_) {
    const Verdict& own = verdict(*measure, group);
    sheet.rows.push_back(
        {{measure->name}, {.text = own.verdict, .style = own.verdict}, {own.reason}});
  }
  return sheet;
}

std::string describe_runs(const Runs& runs) {
  std::vector<std::string> names;
  names.reserve(runs.hyper.size());
  for (const Factor& factor : runs.hyper) names.push_back(factor.name);
  const size_t cells = runs.cells.empty() ? 0 : std::ranges::max(runs.cells) + 1;
  return fmt::format("{} in {}{}{}", count_of(runs.size(), "run"), count_of(cells, "configuration"),
                     names.empty() ? "" : " of ", fmt::join(names, ", "));
}

}  // namespace phdim
