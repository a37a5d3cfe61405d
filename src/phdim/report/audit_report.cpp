// The values for python/phdim/_report/templates/audit.html, which has the page's order and prose.
#include "phdim/report/audit_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phdim/io/delimited.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_notes.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_words.hpp"
#include "phdim/report/run_figures.hpp"

namespace phdim {
namespace {

using SheetColumns = std::vector<SheetColumn>;

Cell with_hypothesis(const Finding& cmi) {
  Cell cell = Cell::with_p_value(cmi);
  if (cmi.value) cell.detail += cmi.significant() ? ", H1" : ", H0";
  return cell;
}

SheetColumns test_columns() {
  return {{"straight-line ρ", "linear_partial_spearman", Cell::with_p_value},
          {"straight-line τ", "linear_partial_kendall", Cell::with_p_value},
          {"CMI", "cmi", with_hypothesis},
          {"partial ρ", "partial_spearman", Cell::with_p_value},
          {"partial τ", "partial_kendall", Cell::with_p_value}};
}

template <class Named>
std::vector<std::string> names_in(const std::vector<Named>& all) {
  std::vector<std::string> names;
  std::ranges::transform(all, std::back_inserter(names), &Named::name);
  return names;
}

Json subject_json(const Subject& subject) {
  return {{"name", subject.name},
          {"description", subject.description},
          {"gap", subject.gap},
          {"alerts", subject.alerts}};
}

Json design_json(const Runs& runs) {
  std::vector<std::string> constants;
  constants.reserve(runs.constants.size());
  for (const Factor& factor : runs.constants)
    constants.push_back(factor.name + " = " + factor.labels.front());
  return {{"runs", describe_runs(runs)},
          {"gap", runs.gap.name},
          {"constants", constants},
          {"baselines", list_text(names_in(runs.baselines))},
          {"controls", list_text(names_in(runs.controls))},
          {"within", runs.within ? runs.hyper[*runs.within].name : ""},
          {"sweep", runs.sweep ? runs.hyper[*runs.sweep].name : ""},
          {"notes", notes_text(runs.notes)}};
}

// Adds one group's tables and figures to a page.
class GroupWriter {
 public:
  GroupWriter(const Audit& audit, const std::string& name, Page& page)
      : group_(audit, name), runs_(audit.runs), page_(page) {}

  Json answers() {
    constexpr size_t kMostNamed = 4;
    const bool replicated = std::ranges::all_of(group_.measures, [&](const Series* measure) {
      return group_.verdict(*measure)->design == Design::kReplicates;
    });
    return {{"name", group_.name},
            {"replicated", replicated},
            {"by_verdict", group_.names_by_verdict(0, kMostNamed)},
            {"head_to_head", group_.head_to_head()},
            {"rival", group_.rival()},
            {"ranking", add(ranking_figure(group_))},
            {"answers", page_.add(group_.answers())}};
  }

  Json details() {
    const MaybeFigure map = map_figure(group_);
    return {{"reasons", page_.add(group_.reasons())},
            {"map", add(map)},
            {"map_shows_agreement", map && map->data["agreement"] == true},
            {"versus", add(versus_figure(group_))},
            {"correlations",
             add("correlations", {{"ρ", "spearman", Cell::with_interval},
                                  {"Ψ", "granulated_kendall", Cell::with_interval},
                                  {"τ", "kendall", Cell::with_interval},
                                  {"|ρ| less the best", "spearman_vs_best", Cell::with_interval},
                                  {"ρ, mean of seeds", "spearman_seed_mean", Cell::number},
                                  {"ρ, sd of seeds", "spearman_seed_sd", Cell::number}})},
            {"granulated", add("granulated", each_hyperparameter("granulated_kendall"))},
            {"tests", add("tests", test_columns())},
            {"tests_by_level", tests_by_level()},
            {"cmi", add(cmi_figure(group_))},
            {"scores", add("scores", {{"R², measure", "r2_measure", Cell::number},
                                      {"R², hyperparameters", "r2_hyperparameters", Cell::number},
                                      {"R², both", "r2_both", Cell::number},
                                      {"worst transfer R²", "transfer_r2", Cell::number},
                                      {"PGDL score", "pgdl_score", Cell::number},
                                      {"mean sign error", "sign_error_mean", Cell::number},
                                      {"worst sign error", "sign_error_max", Cell::number}})},
            {"seeds", add("seeds", {{"partial ρ with the seeds' effects",
                                     "partial_spearman_with_seeds", Cell::with_interval},
                                    {"ρ between seeds", "seed_spearman", Cell::with_p_value}})}};
  }

  // A figure for each measure, which only the whole table gets.
  Json figures_of_measures() {
    constexpr size_t kMostNulls = 5;  // each has many panels, and takes a second to draw
    constexpr size_t kMostFigures = 60;
    Json json{{"scatters", Json::array()},
              {"sweeps", Json::array()},
              {"nulls", Json::array()},
              {"measures", group_.measures.size()}};
    const auto append = [&](const char* key, MaybeFigure figure) {
      if (figure) json[key].push_back(page_.add(std::move(*figure)));
    };
    if (runs_.test_accuracy) append("sweeps", sweep_figure(runs_, *runs_.test_accuracy));
    append("sweeps", sweep_figure(runs_, runs_.gap));
    for (const Series* measure :
         std::span(group_.measures).first(std::min(group_.measures.size(), kMostFigures))) {
      append("scatters", scatter_figure(group_, *measure));
      append("sweeps", sweep_figure(runs_, *measure));
      if (json["nulls"].size() < kMostNulls) append("nulls", nulls_figure(group_, *measure));
    }
    return json;
  }

 private:
  Json add(MaybeFigure figure) { return figure ? page_.add(std::move(*figure)) : Json(); }

  Json add(const std::string& name, const SheetColumns& columns) {
    const Sheet sheet = group_.sheet(name, columns);
    return sheet.header.size() > 1 ? page_.add(sheet) : Json();
  }

  [[nodiscard]] SheetColumns each_hyperparameter(const std::string& statistic) const {
    SheetColumns columns;
    for (const Factor& factor : runs_.hyper)
      columns.push_back({factor.name, statistic, Cell::number, varying_group(factor)});
    return columns;
  }

  Json tests_by_level() {
    Json sheets = Json::array();
    if (!runs_.within) return sheets;
    const Factor& within = runs_.hyper[*runs_.within];
    for (const SheetColumn& test : test_columns()) {
      SheetColumns levels;
      for (size_t level = 0; level < within.labels.size(); ++level)
        levels.push_back(
            {within.labels[level], test.statistic, test.show, within.group_name(level)});
      if (Json sheet = add(test.statistic + "-by-level", levels); !sheet.is_null())
        sheets.push_back({{"title", test.title}, {"sheet", std::move(sheet)}});
    }
    return sheets;
  }

  AuditGroup group_;
  const Runs& runs_;
  Page& page_;
};

std::string findings_csv(const Audit& audit) {
  Table findings;
  const Json json = audit_json(audit);
  for (const char* key : {"measure", "statistic", "group", "value", "low", "high", "p_value", "n",
                          "approximate", "note", "reason"}) {
    Column& column = findings.columns.emplace_back(Column{key});
    for (const Json& row : json["findings"]) push_json(column, row.value(key, Json()));
  }
  return to_csv(findings);
}

Page page_about(const std::string& template_name, const Audit& audit, const Subject& subject) {
  Page page(template_name);
  page.values = {{"subject", subject_json(subject)},
                 {"design", design_json(audit.runs)},
                 {"permutations", audit.permutations}};
  return page;
}

}  // namespace

Page audit_report(const Audit& audit, const Subject& subject) {
  Page page = page_about("audit.html", audit, subject);
  for (const std::string& name : audit.groups) {
    GroupWriter writer(audit, name, page);
    Json group = writer.answers();
    group.update(writer.details());
    if (name.empty()) group.update(writer.figures_of_measures());
    page.values["groups"].push_back(std::move(group));
  }
  page.values["hypotheses"] = page.add(Figure{
      "hypotheses",
      "H0: the hyperparameters explain both the measure and the gap. H1: a direct link remains.",
      {{"kind", "hypotheses"}}});
  page.attach("findings", ".csv", findings_csv(audit));
  return page;
}

Page audit_summary(const Audit& audit, const Subject& subject) {
  Page page = page_about("notebook.html", audit, subject);
  page.values["group"] = GroupWriter(audit, "", page).answers();
  return page;
}

Page empty_report(const Subject& subject) {
  Page page("empty.html");
  page.values["subject"] = subject_json(subject);
  return page;
}

}  // namespace phdim
