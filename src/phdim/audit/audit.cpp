#include "phdim/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "phdim/audit/bootstrap.hpp"
#include "phdim/audit/cmi.hpp"
#include "phdim/audit/correlation.hpp"
#include "phdim/audit/cross_validation.hpp"
#include "phdim/audit/granulated_kendall.hpp"
#include "phdim/audit/pgdl_score.hpp"
#include "phdim/audit/residual_tests.hpp"
#include "phdim/audit/sign_errors.hpp"
#include "phdim/audit/verdicts.hpp"
#include "phdim/audit/within_cells.hpp"
#include "phdim/core/error.hpp"

namespace phdim {
namespace {

void append(Findings& findings, Findings more, const std::string& group = "") {
  for (Finding& finding : more) {
    finding.group = subgroup(group, finding.group);
    findings.push_back(std::move(finding));
  }
}

// Calls take(level, its runs) for each level of `factor` among `rows`.
template <class Take>
void for_each_level(const Factor& factor, const Rows& rows, const Take& take) {
  for (const Rows& part : Partition::by(factor.codes, rows).parts)
    take(factor.codes[rows[part.front()]], pick(rows, part));
}

Findings conditional_tests(const Sample& sample, bool with_linear,
                           const Permutations& permutations) {
  Findings findings = sample.replicated() ? within_cell_tests(sample, permutations)
                                          : flexible_partial_tests(sample, permutations);
  if (with_linear) append(findings, linear_partial_tests(sample, permutations));
  Finding& cmi = findings.emplace_back(sample.replicated() ? binned_cmi(sample, permutations)
                                                           : neighbour_cmi(sample, permutations));
  if (cmi.value)
    cmi.note = (cmi.significant() ? "H1" : "H0") + (cmi.note.empty() ? "" : ", " + cmi.note);
  return findings;
}

Evidence examine(const Sample& sample, const Series& measure, const Permutations& permutations) {
  const Runs& runs = sample.runs;
  Findings findings = correlations(sample, permutations);
  append(findings, GranulatedKendall(sample).findings());
  append(findings, correlations_over_seeds(sample));
  append(findings, conditional_tests(sample, !runs.within && !runs.controls.empty(), permutations));
  if (runs.within) {
    const Factor& within = runs.hyper[*runs.within];
    for_each_level(within, sample.rows, [&](uint32_t level, const Rows& rows) {
      const Permutations own{permutations.count, permutations.stream.split(level),
                             permutations.execution};
      append(findings, conditional_tests(Sample(runs, measure, rows), !runs.controls.empty(), own),
             within.group_name(level));
    });
  }
  findings.push_back(pgdl_score(sample));
  append(findings, sign_errors(sample));
  append(findings, cross_validated_r2(sample, permutations.stream.split("folds")));
  return {std::move(findings), sample.replicated(), sample.cells.parts.size()};
}

// Each measure's |ρ| less the best one's, with an interval from the resamples that they share.
void compare_with_best(std::vector<Evidence>& measures,
                       const std::vector<std::vector<double>>& resampled, const Runs& runs,
                       const Bootstrap& bootstrap) {
  const auto strength = [](const Evidence& evidence) {
    return std::abs(evidence.findings.front().value.value_or(0));
  };
  const auto best =
      static_cast<size_t>(std::ranges::max_element(measures, {}, strength) - measures.begin());
  for (size_t index = 0; index < measures.size(); ++index) {
    const Finding& rho = measures[index].findings.front();
    Finding difference{"spearman_vs_best", std::nullopt, rho.n, rho.note};
    if (rho.value) {
      difference.value = strength(measures[index]) - strength(measures[best]);
      difference.note = "the best is " + runs.measures[best].name;
      std::vector<double> differences = resampled[index];
      std::ranges::transform(differences, resampled[best], differences.begin(), std::minus());
      bootstrap.set_interval(difference, std::move(differences));
    }
    measures[index].findings.push_back(std::move(difference));
  }
}

void audit_group(Audit& audit, const std::string& group, const Rows& rows, Random stream,
                 const Execution& execution) {
  const Runs& runs = audit.runs;
  const Bootstrap bootstrap(runs, rows, stream.split("bootstrap"));
  std::vector<Evidence> measures(runs.measures.size());
  std::vector<std::vector<double>> resampled(measures.size());
  // Threads take whole measures if there are plenty, and else share each test's permutations.
  const bool plenty = measures.size() >= 4 * static_cast<size_t>(execution.thread_count());
  parallel_for(measures.size(), {plenty ? execution.threads : 1, execution.on_progress},
               subgroup("auditing", group), [&](size_t index) {
                 const Sample sample(runs, runs.measures[index], rows);
                 measures[index] =
                     examine(sample, runs.measures[index], {audit.permutations, stream, execution});
                 resampled[index] = bootstrap.add_intervals(sample, measures[index].findings);
               });
  compare_with_best(measures, resampled, runs, bootstrap);

  std::vector<Verdict> verdicts = decide(measures, audit.permutations);
  for (size_t index = 0; index < measures.size(); ++index) {
    verdicts[index].measure = runs.measures[index].name;
    verdicts[index].group = group;
    audit.verdicts.push_back(std::move(verdicts[index]));
    for (Finding& finding : measures[index].findings) finding.measure = runs.measures[index].name;
    append(audit.findings, std::move(measures[index].findings), group);
  }
  audit.groups.push_back(group);
}

}  // namespace

std::string subgroup(const std::string& outer, const std::string& inner) {
  return outer.empty() || inner.empty() ? outer + inner : outer + "," + inner;
}

const Finding& Audit::find(const std::string& measure, const std::string& statistic,
                           const std::string& group) const {
  static const Finding absent;
  const auto place = places.find({measure, statistic, group});
  return place == places.end() ? absent : findings[place->second];
}

Audit audit(const Table& table, const AuditOptions& options, const Execution& execution) {
  Audit result{Runs::from_table(table, options), options.permutations};
  const Runs& runs = result.runs;
  const Rows rows = first_rows(runs.size());
  const Random stream(options.seed);
  audit_group(result, "", rows, stream, execution);
  if (runs.by) {
    const Factor& by = runs.hyper[*runs.by];
    for_each_level(by, rows, [&](uint32_t level, const Rows& own) {
      audit_group(result, by.group_name(level), own, stream.split("by").split(level), execution);
    });
  }
  for (size_t place = 0; place < result.findings.size(); ++place) {
    const Finding& finding = result.findings[place];
    result.places.try_emplace({finding.measure, finding.statistic, finding.group}, place);
  }
  return result;
}

}  // namespace phdim
