#include "phdim/report/audit_figures.hpp"

#include <algorithm>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/report/audit_words.hpp"
#include "phdim/report/run_figures.hpp"

namespace phdim {
namespace {

Json interval_json(const Finding& finding) {
  if (!finding.value) return nullptr;
  return {*finding.value, finding.low.value_or(*finding.value),
          finding.high.value_or(*finding.value)};
}

Json row_json(const AuditGroup& group, const Series& measure) {
  const Verdict* verdict = group.verdict(measure);
  return {{"name", measure.name},
          {"baseline", group.audit.runs.is_baseline(measure.name)},
          {"verdict", verdict != nullptr ? name_of(verdict->verdict) : ""}};
}

Json null_json(const Finding& test) {
  return {{"low", test.null.low},
          {"high", test.null.high},
          {"counts", test.null.counts},
          {"value", test.value.value_or(0)},
          {"significant", test.significant()},
          {"p", p_value_text(test.p_value.value_or(1), test.approximate)}};
}

bool has_null(const Finding& test) { return test.null.counts.size() > 1; }

MaybeFigure with_rows(const AuditGroup& group, const std::string& kind,
                      const std::string& description, Json rows, Json data = Json::object()) {
  if (rows.empty()) return std::nullopt;
  data.update({{"kind", kind}, {"rows", std::move(rows)}});
  return Figure{kind + "-" + group.name, description, std::move(data)};
}

bool has_any(const AuditGroup& group, const std::string& statistic, const Factor& factor) {
  return std::ranges::any_of(group.measures, [&](const Series* measure) {
    return group.find(*measure, statistic, varying_group(factor)).value.has_value();
  });
}

}  // namespace

MaybeFigure ranking_figure(const AuditGroup& group) {
  Json rows = Json::array();
  for (const Series* measure : group.contestants) {
    Json& row = rows.emplace_back(row_json(group, *measure));
    row["tau"] = interval_json(group.find(*measure, "configuration_kendall"));
    row["partial"] = interval_json(group.find(*measure, "partial_spearman"));
  }
  return with_rows(group, "ranking",
                   "Every measure's τ and partial ρ, with 95% intervals and its verdict",
                   std::move(rows), {{"weak", kWeakLink}});
}

MaybeFigure map_figure(const AuditGroup& group) {
  const std::vector<Factor>& hyper = group.audit.runs.hyper;
  const auto count_with = [&](const std::string& statistic) {
    return std::ranges::count_if(
        hyper, [&](const Factor& factor) { return has_any(group, statistic, factor); });
  };
  const bool has_pairs =
      count_with("agreement") > 0 && 2 * count_with("agreement") >= count_with("transfer_r2");
  const std::string statistic = has_pairs ? "agreement" : "transfer_r2";
  if (count_with(statistic) == 0) return std::nullopt;
  std::vector<const Factor*> shown;
  Json names = Json::array();
  for (const Factor& factor : hyper) {
    if (!has_any(group, statistic, factor) && !has_any(group, "transfer_r2", factor)) continue;
    shown.push_back(&factor);
    names.push_back(factor.name);
  }
  Json rows = Json::array();
  for (const Series* measure : has_pairs ? group.contestants : group.measures) {
    Json& row = rows.emplace_back(row_json(group, *measure));
    const Verdict* verdict = group.verdict(*measure);
    for (const Factor* factor : shown) {
      row["values"].push_back(
          or_null(group.find(*measure, statistic, varying_group(*factor)).value));
      row["fails"].push_back(verdict != nullptr &&
                             std::ranges::count(verdict->fails_on, factor->name) > 0);
    }
  }
  return with_rows(group, "map", "How well each measure follows the gap along each hyperparameter",
                   std::move(rows), {{"columns", names}, {"agreement", has_pairs}});
}

MaybeFigure versus_figure(const AuditGroup& group) {
  Json rows = Json::array();
  for (const Series* measure : group.contestants) {
    const Finding& difference = group.find(*measure, "kendall_difference");
    if (!difference.value || measure->name == group.rival()) continue;
    rows.emplace_back(row_json(group, *measure))["difference"] = interval_json(difference);
  }
  return with_rows(group, "versus", "Each measure's |τ| less that of " + group.rival(),
                   std::move(rows), {{"rival", group.rival()}});
}

MaybeFigure cmi_figure(const AuditGroup& group) {
  Json rows = Json::array();
  for (const Series* measure : group.measures) {
    if (const Finding& test = group.find(*measure, "cmi"); has_null(test))
      rows.emplace_back(row_json(group, *measure))["null"] = null_json(test);
  }
  return with_rows(group, "cmi", "Each measure's CMI against its null distribution",
                   std::move(rows));
}

MaybeFigure nulls_figure(const AuditGroup& group, const Series& measure) {
  constexpr size_t kMostLevels = 12;
  const Runs& runs = group.audit.runs;
  const Factor* within = runs.within ? &runs.hyper[*runs.within] : nullptr;
  Json rows = Json::array();
  for (size_t level = 0;
       level < (within != nullptr ? std::min(within->labels.size(), kMostLevels) : 1); ++level) {
    Json tests = Json::array();
    for (const char* statistic : {"linear_partial_spearman", "linear_partial_kendall", "cmi"}) {
      const Finding& test =
          group.find(measure, statistic, within != nullptr ? within->group_name(level) : "");
      tests.push_back(has_null(test) ? null_json(test) : Json());
    }
    if (std::count(tests.begin(), tests.end(), Json()) < std::ssize(tests))
      rows.push_back({{"level", within != nullptr ? within->labels[level] : ""}, {"tests", tests}});
  }
  MaybeFigure figure = with_rows(
      group, "nulls", "The paper's tests of " + measure.name + " against their null distributions",
      std::move(rows),
      {{"measure", measure.name}, {"within", within != nullptr ? within->name : ""}});
  if (figure) figure->name = "null-" + subgroup(measure.name, group.name);
  return figure;
}

Figure figure_named(const Audit& audit, const std::string& kind, const std::string& measure,
                    const std::string& group) {
  const AuditGroup own(audit, audit.groups[require_name(group, audit.groups, "group")]);
  const auto series = [&]() -> const Series& {
    std::vector<const Series*> all = own.contestants;
    all.push_back(&audit.runs.gap);
    if (audit.runs.test_accuracy) all.push_back(&*audit.runs.test_accuracy);
    std::vector<std::string> names;
    std::ranges::transform(all, std::back_inserter(names), &Series::name);
    return measure.empty() ? *own.measures.front() : *all[require_name(measure, names, "measure")];
  };
  const std::vector<std::pair<std::string, std::function<MaybeFigure()>>> makers{
      {"ranking", [&] { return ranking_figure(own); }},
      {"map", [&] { return map_figure(own); }},
      {"versus", [&] { return versus_figure(own); }},
      {"scatter", [&] { return scatter_figure(own, series()); }},
      {"sweep", [&] { return sweep_figure(audit.runs, series()); }},
      {"cmi", [&] { return cmi_figure(own); }},
      {"nulls", [&] { return nulls_figure(own, series()); }}};
  std::vector<std::string> kinds;
  kinds.reserve(makers.size());
  for (const auto& maker : makers) kinds.push_back(maker.first);
  MaybeFigure figure = makers[require_name(kind, kinds, "kind of figure")].second();
  if (!figure) refuse("this audit has nothing to show in a figure of the kind '{}'", kind);
  return std::move(*figure);
}

}  // namespace phdim
