#include "phdim/report/audit_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

std::string figures_text(std::string_view symbol, const Finding& finding) {
  return fmt::format("{} = {:.2f}, 95% interval {:.2f} to {:.2f}", symbol,
                     finding.value.value_or(0), finding.low.value_or(-1), finding.high.value_or(1));
}

std::string_view direction_of(const Finding& finding) {
  return finding.value > 0 ? "larger" : "smaller";
}

// The hyperparameters in which no two configurations differ alone.
std::vector<std::string> untested(const Audit& audit, const Verdict& verdict) {
  std::vector<std::string> names;
  for (const Factor& factor : audit.runs.hyper) {
    const Finding& agreement =
        audit.find(verdict.measure, "agreement", subgroup(verdict.group, varying_group(factor)));
    if (agreement.remark == Remark::kNoNeighbouringCells) names.push_back(factor.name);
  }
  return names;
}

std::string ranks_text(const Audit& audit, const Verdict& verdict) {
  const Finding& tau = audit.find(verdict.measure, "configuration_kendall", verdict.group);
  if (!tau.value)
    return fmt::format("Whether it ranks configurations cannot be told: {}.", remark_text(tau));
  const std::string figures = figures_text("τ", tau);
  if (verdict.ranks == Ranks::kNo)
    return fmt::format("It does not rank the configurations by their gap ({}).", figures);
  if (verdict.ranks == Ranks::kUnknown)
    return fmt::format("These runs cannot tell whether it ranks the configurations ({}).", figures);
  std::string text = fmt::format("Across configurations, a larger value goes with a {} gap ({})",
                                 direction_of(tau), figures);
  if (!verdict.fails_on.empty())
    text += fmt::format(", but not reliably where only {} changes",
                        fmt::join(verdict.fails_on, " or only "));
  if (const std::vector<std::string> names = untested(audit, verdict); !names.empty())
    text += fmt::format(". Changing only {} was not tested, since no two runs differ in that alone",
                        fmt::join(names, " or "));
  return text + ".";
}

std::string held_fixed_text(const Audit& audit, const Verdict& verdict) {
  std::vector<std::string> names{"the hyperparameters"};
  for (const Series& baseline : audit.runs.baselines) {
    if (baseline.name != verdict.measure) names.push_back(baseline.name);
  }
  return (verdict.design == Design::kReplicates ? "" : "a smooth fit of ") + list_text(names);
}

std::string advice_text(const Advice& advice) {
  switch (advice.kind) {
    case Advice::Kind::kSeeds:
      return fmt::format(" About {} seeds of each configuration would tell.", advice.count);
    case Advice::Kind::kRuns:
      return fmt::format(" About {} runs would tell.", advice.count);
    case Advice::Kind::kPermutations:
      return fmt::format(" For so many tests, use at least {} permutations.", advice.count);
    case Advice::Kind::kTooManyHyperparameters:
      return " These are too few runs for so many hyperparameters; 3 seeds of each would tell "
             "more.";
    case Advice::Kind::kReplicates:
      return " That takes replicates: 3 seeds or more of each configuration, run alike.";
    case Advice::Kind::kNone:
      break;
  }
  return "";
}

std::string adds_text(const Audit& audit, const Verdict& verdict) {
  const Finding& rho = audit.find(verdict.measure, "partial_spearman", verdict.group);
  const std::string fixed = held_fixed_text(audit, verdict);
  const std::string figures =
      rho.value ? fmt::format("{}, adjusted p = {:.2g}", figures_text("partial ρ", rho),
                              verdict.adjusted_p_value.value_or(1))
                : remark_text(rho);
  if (verdict.adds == Adds::kYes)
    return fmt::format("It adds to {}: beyond them, a larger value goes with a {} gap ({}).", fixed,
                       direction_of(rho), figures);
  if (verdict.adds == Adds::kLittle) {
    const bool detectable = verdict.adjusted_p_value.value_or(1) <= kSignificance;
    return fmt::format("It adds little to {}{} ({}).", fixed,
                       detectable ? ", though that little is detectable" : "", figures);
  }
  std::string text =
      fmt::format("These runs cannot tell whether it adds to {} ({}).", fixed, figures);
  const Finding& with_seeds =
      audit.find(verdict.measure, "partial_spearman_with_seeds", verdict.group);
  if (with_seeds.lies_beyond(0) && !rho.lies_beyond(0))
    text += fmt::format(
        " It does follow the gap through what a seed brings to every configuration (ρ = {:.2f} "
        "with that left in).",
        with_seeds.value.value_or(0));
  return text + advice_text(verdict.advice);
}

std::string cause_text(const Finding& finding) {
  switch (finding.remark) {
    case Remark::kTooFewRuns:
      return "there are too few runs";
    case Remark::kTooFewCells:
      return "there are too few configurations";
    case Remark::kConstantGap:
      return "the gap is constant";
    case Remark::kConstantMeasure:
      return "the measure is constant";
    case Remark::kGapConstantWithinCells:
      return "the gap is constant within each configuration";
    case Remark::kMeasureConstantWithinCells:
      return "the measure is constant within each configuration";
    case Remark::kNothingLeftOfGap:
      return "what is held fixed leaves nothing of the gap";
    case Remark::kNothingLeftOfMeasure:
      return "what is held fixed leaves nothing of the measure";
    case Remark::kNoNeighbouringCells:
      return "no two runs differ in just one hyperparameter";
    case Remark::kGapsWithinNoise:
      return "it moves the gap by no more than noise";
    case Remark::kOneHyperparameter:
      return "it needs two hyperparameters that vary";
    case Remark::kNoSharedHyperparameters:
      return "no two runs agree on two hyperparameters";
    case Remark::kSlicesLeftOut:
      return count_of(finding.count, "slice") +
             " left out, where the measure or the gap is constant";
    case Remark::kOverSeeds:
      return "over " + count_of(finding.count, "seed");
    case Remark::kOnSubset:
      return "on a random subset of the runs";
    case Remark::kOddRunsLeftOut:
      return "without " + count_of(finding.count, "run") + " whose gap is far from the fit";
    case Remark::kFewerPermutations:
      return "from " + count_of(finding.count, "permutation");
    case Remark::kNone:
      break;
  }
  return "";
}

}  // namespace

std::string_view name_of(Verdict::Word word) {
  constexpr std::array kNames{"predictive", "ranks",        "mixed",
                              "confounded", "uncorrelated", "inconclusive"};
  return kNames.at(static_cast<size_t>(word));
}

std::string_view name_of(Ranks ranks) {
  constexpr std::array kNames{"yes", "partly", "no", "unknown"};
  return kNames.at(static_cast<size_t>(ranks));
}

std::string_view name_of(Adds adds) {
  constexpr std::array kNames{"yes", "little", "unknown"};
  return kNames.at(static_cast<size_t>(adds));
}

std::string remark_text(const Finding& finding) {
  std::vector<std::string> parts;
  if (finding.statistic == "cmi" && finding.value)
    parts.emplace_back(finding.significant() ? "H1" : "H0");
  if (!finding.against.empty()) parts.push_back("against " + finding.against);
  if (finding.remark != Remark::kNone) parts.push_back(cause_text(finding));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string reason_text(const Audit& audit, const Verdict& verdict) {
  const Finding& overall = audit.find(verdict.measure, "spearman", verdict.group);
  if (!overall.value) return fmt::format("Nothing can be tested: {}.", remark_text(overall));
  std::string text = ranks_text(audit, verdict) + " " + adds_text(audit, verdict);
  const Finding& rho = audit.find(verdict.measure, "partial_spearman", verdict.group);
  if (rho.remark == Remark::kOnSubset)
    text += fmt::format(" That test is on a random {} of the runs.", rho.n);
  return text;
}

std::string gist_text(const Audit& audit, const Verdict& verdict) {
  if (verdict.fails_on.size() > 1)
    return fmt::format("fails on {} and {} more", verdict.fails_on.front(),
                       verdict.fails_on.size() - 1);
  if (!verdict.fails_on.empty()) return "fails on " + verdict.fails_on.front();
  if (verdict.verdict == Verdict::Word::kPredictive)
    return fmt::format("of a {} gap", direction_of(audit.find(verdict.measure, "partial_spearman",
                                                              verdict.group)));
  if (verdict.verdict != Verdict::Word::kInconclusive) return "";
  if (verdict.advice.kind == Advice::Kind::kSeeds)
    return fmt::format("try {} seeds", verdict.advice.count);
  if (verdict.advice.kind == Advice::Kind::kRuns)
    return fmt::format("try {} runs", verdict.advice.count);
  return "";
}

std::string describe_runs(const Runs& runs) {
  std::vector<std::string> names;
  std::ranges::transform(runs.hyper, std::back_inserter(names), &Factor::name);
  const size_t cells = runs.cells.empty() ? 0 : std::ranges::max(runs.cells) + 1;
  return fmt::format("{} in {}{}{}", count_of(runs.size(), "run"), count_of(cells, "configuration"),
                     names.empty() ? "" : " of ", list_text(names));
}

std::string list_text(const std::vector<std::string>& names) {
  if (names.size() < 2) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace phdim
