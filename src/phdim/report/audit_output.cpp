#include "phdim/report/audit_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "phdim/core/text.hpp"
#include "phdim/report/audit_group.hpp"
#include "phdim/report/audit_notes.hpp"
#include "phdim/report/audit_words.hpp"

namespace phdim {
namespace {

// The first measures in full, and the rest by name under their verdict.
std::string table_text(const AuditGroup& group) {
  constexpr size_t kMostRows = 10;
  Sheet sheet = group.answers();
  sheet.rows.resize(std::min(sheet.rows.size(), kMostRows));
  for (std::vector<Cell>& row : sheet.rows) {
    for (Cell& cell : row) {
      if (!cell.numbers.empty() && !std::isnan(cell.numbers.front().second))
        cell.text = fmt::format("{:.2f}", cell.numbers.front().second);
    }
  }
  std::string text = sheet.text();
  for (const std::string& line : group.names_by_verdict(sheet.rows.size(), 3))
    text += wrapped("Also " + line);
  return text;
}

std::string groups_text(const Audit& audit) {
  constexpr size_t kMostGroups = 6;
  std::string text;
  for (size_t index = 1; index < std::min(audit.groups.size(), 1 + kMostGroups); ++index) {
    const AuditGroup group(audit, audit.groups[index]);
    text += wrapped(printable(
        fmt::format("At {}, {}", group.name, fmt::join(group.names_by_verdict(0, 2), "; ")), 190));
  }
  if (audit.groups.size() > 1 + kMostGroups)
    text += fmt::format("The report and --json have {} more groups.\n",
                        audit.groups.size() - 1 - kMostGroups);
  return text;
}

std::string first_notes_text(const Runs& runs) {
  constexpr size_t kMostNotes = 3;
  const std::vector<std::string> notes = notes_text(runs.notes);
  std::string text;
  for (size_t index = 0; index < std::min(notes.size(), kMostNotes); ++index)
    text += wrapped(printable(notes[index], 190));
  if (notes.size() > kMostNotes)
    text += fmt::format("The report and --json have {}.\n",
                        count_of(notes.size() - kMostNotes, "more note"));
  return text;
}

}  // namespace

Json audit_json(const Audit& audit) {
  Json json{{"format", 1},
            {"rows", audit.runs.size()},
            {"gap", audit.runs.gap.name},
            {"hyper", Json::array()},
            {"measures", Json::array()},
            {"baselines", Json::array()},
            {"permutations", audit.permutations},
            {"notes", notes_text(audit.runs.notes)},
            {"findings", Json::array()},
            {"verdicts", Json::array()}};
  for (const Factor& factor : audit.runs.hyper) json["hyper"].push_back(factor.name);
  for (const Series& measure : audit.runs.measures) json["measures"].push_back(measure.name);
  for (const Series& baseline : audit.runs.baselines) json["baselines"].push_back(baseline.name);
  for (const Finding& finding : audit.findings) {
    Json row{{"measure", finding.measure},
             {"statistic", finding.statistic},
             {"group", finding.group},
             {"value", or_null(finding.value)},
             {"low", or_null(finding.low)},
             {"high", or_null(finding.high)},
             {"p_value", or_null(finding.p_value)},
             {"n", finding.n},
             {"approximate", finding.approximate}};
    if (const std::string remark = remark_text(finding); !remark.empty())
      row[finding.value ? "note" : "reason"] = remark;
    json["findings"].push_back(std::move(row));
  }
  for (const Verdict& verdict : audit.verdicts) {
    json["verdicts"].push_back(
        {{"measure", verdict.measure},
         {"group", verdict.group},
         {"verdict", name_of(verdict.verdict)},
         {"ranks", name_of(verdict.ranks)},
         {"adds", name_of(verdict.adds)},
         {"fails_on", verdict.fails_on},
         {"tau",
          or_null(audit.find(verdict.measure, "configuration_kendall", verdict.group).value)},
         {"partial_rho",
          or_null(audit.find(verdict.measure, "partial_spearman", verdict.group).value)},
         {"reason", reason_text(audit, verdict)},
         {"adjusted_p_value", or_null(verdict.adjusted_p_value)}});
  }
  return json;
}

std::string audit_text(const Audit& audit) {
  const AuditGroup whole(audit, "");
  std::vector<std::string> fixed{"the hyperparameters"};
  std::ranges::transform(audit.runs.baselines, std::back_inserter(fixed), &Series::name);
  std::string text =
      wrapped(fmt::format("Against {}, over {}", audit.runs.gap.name, describe_runs(audit.runs)));
  text += "\n" + table_text(whole) + "\n";
  if (const std::string comparison = whole.head_to_head(); !comparison.empty())
    text += wrapped(comparison);
  text += groups_text(audit);
  text +=
      wrapped(fmt::format("τ: does it rank configurations by their gap? Partial ρ: does it add to "
                          "{}? In brackets, 95% intervals.",
                          list_text(fixed)));
  if (audit.runs.baselines.empty() &&
      std::ranges::count(audit.verdicts, Adds::kYes, &Verdict::adds) > 0)
    text += "No training loss was held fixed. If the table has one, name it as a baseline.\n";
  return text + first_notes_text(audit.runs);
}

}  // namespace phdim
