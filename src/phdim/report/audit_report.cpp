#include "phdim/report/audit_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "phdim/io/delimited.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_figures.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_sheets.hpp"

namespace phdim {
namespace {

Cell with_hypothesis(const Finding& cmi) {
  Cell cell = Cell::with_p_value(cmi);
  if (cmi.value) cell.detail += cmi.significant() ? ", H1" : ", H0";
  return cell;
}

const std::vector<SheetColumn>& test_columns() {
  static const std::vector<SheetColumn> columns{
      {"partial ρ", "partial_spearman", Cell::with_p_value},
      {"straight-line ρ", "linear_partial_spearman", Cell::with_p_value},
      {"CMI", "cmi", with_hypothesis},
      {"partial τ", "partial_kendall", Cell::with_p_value},
      {"straight-line τ", "linear_partial_kendall", Cell::with_p_value}};
  return columns;
}

class Writer {
 public:
  Writer(const Audit& audit, Page& page)
      : audit_(audit), runs_(audit.runs), sheets_(audit), page_(page) {}

  void verdicts() {
    page_.section(
        "Verdicts",
        "A predictive measure follows the gap even with every hyperparameter held fixed. A "
        "confounded one follows it only across configurations, which it may still rank well. "
        "An uncorrelated one does neither, and inconclusive means that these runs cannot tell. No "
        "verdict claims a cause.");
    for (const std::string& group : audit_.groups) {
      page_.subheading(heading(group));
      if (sheets_.measures().size() > 8) page_.list(sheets_.names_by_verdict(group));
      page_.sheet(sheets_.verdicts(group));
    }
  }

  void correlations() {
    page_.section(
        "Correlation with the gap",
        "Spearman's ρ and Kendall's τ are over all runs; the granulated Ψ averages τ over slices "
        "in which one hyperparameter varies. In brackets are 95% bootstrap intervals. "
        "Where the interval of “|ρ| less the best” lies below 0, the measure is clearly weaker "
        "than the best one.");
    for (const std::string& group : audit_.groups) {
      show(heading(group),
           sheets_.make("correlations", group,
                        {{"ρ", "spearman", Cell::with_interval},
                         {"Ψ", "granulated_kendall", Cell::with_interval},
                         {"τ", "kendall", Cell::with_interval},
                         {"|ρ| less the best", "spearman_vs_best", Cell::with_interval},
                         {"ρ, mean of seeds", "spearman_seed_mean", Cell::number},
                         {"ρ, sd of seeds", "spearman_seed_sd", Cell::number}}));
    }
    std::vector<SheetColumn> columns;
    for (const std::string& group : std::span(audit_.groups).subspan(1)) {
      columns.insert(columns.end(), {{"ρ, " + group, "spearman", Cell::with_interval, group},
                                     {"τ, " + group, "kendall", Cell::with_interval, group}});
    }
    show("The groups side by side", sheets_.make("groups", "", columns));
  }

  void tests() {
    page_.section(
        "With the hyperparameters held fixed",
        fmt::format(
            "Partial ρ and τ compare only runs of the same configuration. The straight-line tests "
            "are the paper's: they regress on {}, and reject falsely where its effect is curved. "
            "Conditional mutual information (CMI) also sees links that have no one direction. Bold "
            "marks p ≤ 0.05 in {} permutations, before any correction; ≈ marks an approximation, "
            "for lack of replicates.",
            control_names(), audit_.permutations));
    for (const std::string& group : audit_.groups) {
      show(heading(group), sheets_.make("tests", group, test_columns()));
      if (!runs_.within) continue;
      const Factor& within = runs_.hyper[*runs_.within];
      for (const SheetColumn& test : test_columns()) {
        std::vector<SheetColumn> levels;
        for (size_t level = 0; level < within.labels.size(); ++level)
          levels.push_back(
              {within.labels[level], test.statistic, test.show, within.group_name(level)});
        show(fmt::format("{} at each {}{}", test.title, within.name,
                         group.empty() ? "" : ", " + group),
             sheets_.make(test.statistic, group, levels));
      }
    }
  }

  void scatters() {
    page_.section("Each measure against the gap",
                  "Each point is a run. A trend that shows between colours and markers, but not "
                  "among points that share both, is the hyperparameters' doing.");
    std::vector<Figure> figures;
    for (const Series* measure : sheets_.measures()) {
      if (has_values(*measure)) figures.push_back(scatter_figure(runs_, *measure));
    }
    page_.figures(std::move(figures));
  }

  void sweep() {
    if (!runs_.sweep) return;
    page_.section("Against " + runs_.hyper[*runs_.sweep].name,
                  "Points are means over the runs at each level, and bands span one standard "
                  "deviation either way. Double descent shows as a curve that turns twice.");
    std::vector<const Series*> all{&runs_.gap};
    if (runs_.test_accuracy) all.insert(all.begin(), &*runs_.test_accuracy);
    std::ranges::copy_if(sheets_.measures(), std::back_inserter(all),
                         [&](const Series* measure) { return measure->name != all.front()->name; });
    std::vector<Figure> figures;
    for (const Series* series : all) {
      if (has_values(*series)) figures.push_back(sweep_figure(runs_, *series));
    }
    page_.figures(std::move(figures), 8);
  }

  void ranking() {
    page_.section("Ranking configurations",
                  "R² says how well the gap of held-out configurations is predicted; a measure "
                  "adds something if “both” exceeds the hyperparameters alone. The PGDL score runs "
                  "from 0 to 1, and higher is better. "
                  "A sign error is a pair of runs, one hyperparameter apart, that the measure "
                  "orders against the gap: near 1 is as telling as near 0.");
    for (const std::string& group : audit_.groups) {
      show(heading(group),
           sheets_.make("ranking", group,
                        {{"R², measure", "r2_measure", Cell::number},
                         {"R², hyperparameters", "r2_hyperparameters", Cell::number},
                         {"R², both", "r2_both", Cell::number},
                         {"PGDL score", "pgdl_score", Cell::number},
                         {"mean sign error", "sign_error_mean", Cell::number},
                         {"worst sign error", "sign_error_max", Cell::number}}));
    }
    std::vector<SheetColumn> parts;
    parts.reserve(runs_.hyper.size());
    for (const Factor& factor : runs_.hyper)
      parts.push_back({factor.name, "granulated_kendall", Cell::number, "vary=" + factor.name});
    show("Ψ as each hyperparameter varies", sheets_.make("granulated", "", parts));
  }

  void null_distributions() {
    page_.section(
        "Null distributions",
        "Grey is what each statistic comes to when the link between measure and gap is broken by "
        "permutation. The further the observed line stands outside it, the stronger the evidence.");
    std::vector<std::string> levels;
    for (size_t level = 0; runs_.within && level < runs_.hyper[*runs_.within].labels.size();
         ++level)
      levels.push_back(runs_.hyper[*runs_.within].group_name(level));
    page_.figures(null_figures({""}, test_columns()));
    page_.figures(null_figures(levels, std::span(test_columns()).first(3)), 0, "At each level");
  }

  void hypotheses() {
    page_.section("H0 and H1",
                  "The CMI test decides between these two. Under H0, measure and gap move together "
                  "only because the hyperparameters move both. Keeping H0 is no proof of it.");
    page_.figures({hypotheses_figure()});
    std::map<std::string, std::vector<std::string>> sides;
    for (const Series* measure : sheets_.measures()) {
      if (const Finding& cmi = audit_.find(measure->name, "cmi"); cmi.value)
        sides[cmi.significant() ? "H1 is favoured for" : "H0 is kept for"].push_back(measure->name);
    }
    for (const auto& [side, names] : sides)
      page_.paragraph(fmt::format("{}: {}.", side, fmt::join(names, ", ")));
  }

 private:
  static bool has_values(const Series& series) {
    return std::ranges::any_of(series.values, [](double value) { return !std::isnan(value); });
  }

  [[nodiscard]] std::string heading(const std::string& group) const {
    return group.empty() && audit_.groups.size() > 1 ? "All runs" : group;
  }

  [[nodiscard]] std::string control_names() const {
    std::vector<std::string> names;
    names.reserve(runs_.controls.size());
    for (const size_t control : runs_.controls) names.push_back(runs_.hyper[control].name);
    return names.empty() ? "a control" : fmt::to_string(fmt::join(names, " and "));
  }

  void show(const std::string& title, const Sheet& sheet) {
    if (sheet.header.size() < 2) return;
    page_.subheading(title);
    page_.sheet(sheet);
  }

  [[nodiscard]] std::vector<Figure> null_figures(const std::vector<std::string>& levels,
                                                 std::span<const SheetColumn> tests) const {
    std::vector<Figure> figures;
    for (const std::string& group : audit_.groups) {
      for (const Series* measure : sheets_.measures()) {
        std::vector<NullPanel> panels;
        for (const std::string& level : levels) {
          for (const SheetColumn& test : tests) {
            const Finding& finding =
                audit_.find(measure->name, test.statistic, subgroup(group, level));
            if (finding.null.counts.size() > 1)
              panels.push_back({test.title + (level.empty() ? "" : ", " + level), &finding});
          }
        }
        if (!panels.empty())
          figures.push_back(null_figure(measure->name + (group.empty() ? "" : ", " + group) +
                                            (levels.front().empty() ? "" : ", by level"),
                                        panels));
      }
    }
    return figures;
  }

  const Audit& audit_;
  const Runs& runs_;
  AuditSheets sheets_;
  Page& page_;
};

}  // namespace

Page audit_report(const Audit& audit, const std::string& subject,
                  const std::vector<std::string>& alerts) {
  Page page("Do these measures predict generalization?");
  page.paragraph(fmt::format("{}: {}. The generalization gap is taken from “{}”.", subject,
                             describe_runs(audit.runs), audit.runs.gap.name));
  for (const std::string& alert : alerts) page.alert(alert);
  Writer writer(audit, page);
  writer.verdicts();
  writer.correlations();
  writer.tests();
  writer.scatters();
  writer.sweep();
  writer.null_distributions();
  writer.hypotheses();
  writer.ranking();
  if (!audit.runs.notes.empty()) {
    page.section("Notes", "What was chosen, and what was left out.");
    page.list(audit.runs.notes);
  }
  Table findings;
  const Json json = audit_json(audit);
  for (const char* key : {"measure", "statistic", "group", "value", "low", "high", "p_value", "n",
                          "approximate", "note", "reason"}) {
    Column& column = findings.columns.emplace_back(Column{key});
    for (const Json& row : json["findings"]) push_json(column, row.value(key, Json()));
  }
  page.attach("findings", ".csv", to_csv(findings));
  return page;
}

}  // namespace phdim
