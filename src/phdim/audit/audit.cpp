#include "phdim/audit/audit.hpp"

#include "phdim/audit/statistics/published.hpp"

namespace phdim {
namespace {

// Calls take(its name, its runs) for each level of `factor` among `rows`.
template <class Take>
void for_each_level(const Factor& factor, const Rows& rows, const Take& take) {
  for (const Rows& part : Partition::by(factor.codes, rows).parts)
    take(factor.group_name(factor.codes[rows[part.front()]]), pick(rows, part));
}

void add_findings(Audit& audit, const Series& measure, const std::string& group,
                  Findings findings) {
  for (Finding& finding : findings) {
    finding.measure = measure.name;
    finding.group = subgroup(group, finding.group);
    audit.places.try_emplace({finding.measure, finding.statistic, finding.group},
                             audit.findings.size());
    audit.findings.push_back(std::move(finding));
  }
}

// Adds the findings of one group, and returns the evidence about its measures.
std::vector<Evidence> examine(Audit& audit, const std::string& group, const Rows& rows,
                              const Permutations& permutations, const Execution& execution) {
  const Runs& runs = audit.runs;
  std::vector<Evidence> evidence = gather_evidence(runs, rows, permutations, execution);
  std::vector<Findings> published = published_statistics(runs, rows, permutations, execution);
  for (size_t index = 0; index < evidence.size(); ++index) {
    const Evidence& own = evidence[index];
    add_findings(audit, *own.measure, group, {own.tau, own.versus});
    add_findings(audit, *own.measure, group, own.agreements);
    if (index >= runs.measures.size()) continue;
    add_findings(audit, *own.measure, group, own.link.findings());
    add_findings(audit, *own.measure, group, std::move(published[index]));
  }
  if (runs.within) {
    for_each_level(runs.hyper[*runs.within], rows, [&](const std::string& level, const Rows& own) {
      const std::vector<Link> links = links_of(runs, own, permutations, execution);
      std::vector<Findings> tests = published_tests(runs, own, permutations, execution);
      for (size_t index = 0; index < links.size(); ++index) {
        tests[index].insert(tests[index].begin(), {links[index].rho, links[index].tau});
        add_findings(audit, runs.measures[index], subgroup(group, level), std::move(tests[index]));
      }
    });
  }
  evidence.resize(runs.measures.size());
  return evidence;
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
  const Permutations permutations(options.permutations, Random(options.seed), execution);
  std::vector<Evidence> evidence;
  const auto add_group = [&](const std::string& group, const Rows& own) {
    result.groups.push_back(group);
    std::ranges::move(examine(result, group, own, permutations, execution),
                      std::back_inserter(evidence));
  };
  add_group("", rows);
  if (runs.by) for_each_level(runs.hyper[*runs.by], rows, add_group);
  result.verdicts = decide(evidence, options.permutations);
  for (size_t index = 0; index < result.verdicts.size(); ++index)
    result.verdicts[index].group = result.groups[index / runs.measures.size()];
  return result;
}

}  // namespace phdim
