#include "phdim/report/audit_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phdim/core/text.hpp"
#include "phdim/report/audit_sheets.hpp"
#include "phdim/report/html.hpp"

namespace phdim {
namespace {

Sheet summary_sheet(const AuditSheets& sheets, const std::string& group) {
  Sheet sheet = sheets.make("summary", group,
                            {{"ρ", "spearman", Cell::number},
                             {"Ψ", "granulated_kendall", Cell::number},
                             {"τ", "kendall", Cell::number},
                             {"partial ρ", "partial_spearman", Cell::number}});
  sheet.header.insert(sheet.header.end(), {"adj. p", "verdict"});
  for (size_t row = 0; row < sheet.rows.size(); ++row) {
    const Verdict& verdict = sheets.verdict(*sheets.measures()[row], group);
    sheet.rows[row].push_back(
        {.text = verdict.adjusted_p_value ? p_value_text(*verdict.adjusted_p_value) : "–",
         .numbers = {{"", 0}}});
    sheet.rows[row].push_back(
        {verdict.verdict + (verdict.summary.empty() ? "" : ": " + verdict.summary)});
  }
  return sheet;
}

// The first `most` measures in full, and the rest by name under their verdict.
std::string group_text(const AuditSheets& sheets, const std::string& group, size_t most) {
  Sheet sheet = summary_sheet(sheets, group);
  sheet.rows.resize(std::min(sheet.rows.size(), most));
  std::string text = "\n" + (group.empty() ? "" : wrapped(group)) + sheet.text();
  for (const std::string& line : sheets.names_by_verdict(group, sheet.rows.size()))
    text += wrapped("Also " + line);
  return text;
}

}  // namespace

Json audit_json(const Audit& audit) {
  Json json{{"format", 1},
            {"rows", audit.runs.size()},
            {"gap", audit.runs.gap.name},
            {"hyper", Json::array()},
            {"measures", Json::array()},
            {"permutations", audit.permutations},
            {"notes", audit.runs.notes},
            {"findings", Json::array()},
            {"verdicts", Json::array()}};
  for (const Factor& factor : audit.runs.hyper) json["hyper"].push_back(factor.name);
  for (const Series& measure : audit.runs.measures) json["measures"].push_back(measure.name);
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
    if (!finding.note.empty()) row[finding.value ? "note" : "reason"] = finding.note;
    json["findings"].push_back(std::move(row));
  }
  for (const Verdict& verdict : audit.verdicts) {
    json["verdicts"].push_back({{"measure", verdict.measure},
                                {"group", verdict.group},
                                {"verdict", verdict.verdict},
                                {"reason", verdict.reason},
                                {"adjusted_p_value", or_null(verdict.adjusted_p_value)}});
  }
  return json;
}

std::string audit_text(const Audit& audit) {
  const AuditSheets sheets(audit);
  std::string text =
      wrapped(fmt::format("Against {}, over {}", audit.runs.gap.name, describe_runs(audit.runs)));
  for (const std::string& group : audit.groups) text += group_text(sheets, group, 12);
  text +=
      "\n" + wrapped(
                 "ρ Spearman, Ψ granulated Kendall, τ Kendall. Partial ρ holds the hyperparameters "
                 "fixed, and decides the verdict: predictive (still follows the gap), confounded "
                 "(follows it only across configurations), uncorrelated or inconclusive.");
  constexpr size_t kMostNotes = 6;
  const std::vector<std::string>& notes = audit.runs.notes;
  for (size_t index = 0; index < std::min(notes.size(), kMostNotes); ++index)
    text += wrapped(printable(notes[index], 800));
  if (notes.size() > kMostNotes)
    text += fmt::format("The report and --json have {} more notes.\n", notes.size() - kMostNotes);
  return text;
}

std::string audit_summary_html(const Audit& audit) {
  const AuditSheets sheets(audit);
  std::string html = "<p>" + escaped(describe_runs(audit.runs)) + "</p>";
  for (const std::string& group : audit.groups)
    html += "<b>" + escaped(group) + "</b>" + summary_sheet(sheets, group).html();
  for (const std::string& note : audit.runs.notes) html += "<p>" + escaped(note) + "</p>";
  return html;
}

}  // namespace phdim
