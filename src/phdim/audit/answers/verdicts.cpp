#include "phdim/audit/answers/verdicts.hpp"

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

std::vector<std::string> failing_hyperparameters(const Evidence& evidence) {
  std::vector<std::string> names;
  for (const Finding& agreement : evidence.agreements) {
    if (agreement.high && *agreement.high < kPoorAgreement)
      names.push_back(agreement.group.substr(kVaryingPrefix.size()));
  }
  return names;
}

Ranks answer_ranks(const Evidence& evidence) {
  if (evidence.tau.lies_beyond(kClearTau))
    return failing_hyperparameters(evidence).empty() ? Ranks::kYes : Ranks::kPartly;
  return evidence.tau.lies_within(kWeakLink) ? Ranks::kNo : Ranks::kUnknown;
}

Adds answer_adds(const Evidence& evidence, std::optional<double> adjusted_p) {
  const Link& link = evidence.link;
  const bool has_nothing = link.rho.remark == Remark::kMeasureConstantWithinCells ||
                           link.rho.remark == Remark::kNothingLeftOfMeasure;
  const bool weak_with_seeds = !link.rho_with_seeds || link.rho_with_seeds->lies_within(kWeakLink);
  if ((has_nothing || link.rho.lies_within(kWeakLink)) && weak_with_seeds) return Adds::kLittle;
  const bool significant = adjusted_p && *adjusted_p <= kSignificance;
  return significant && evidence.design != Design::kPlaneWithoutReplicates ? Adds::kYes
                                                                           : Adds::kUnknown;
}

// Whether the link with all held fixed runs against a clear one across configurations.
bool is_reversed(const Evidence& evidence) {
  const double partial = evidence.link.rho.value.value_or(0);
  if (evidence.tau.value) return evidence.tau.lies_beyond(0) && *evidence.tau.value * partial < 0;
  return evidence.overall_rho.value_or(0) * partial < 0;
}

Verdict::Word word_of(Ranks ranks, Adds adds, bool reversed) {
  using enum Verdict::Word;
  if (adds == Adds::kYes) {
    const bool may_rank = ranks == Ranks::kYes || ranks == Ranks::kUnknown;
    return may_rank && !reversed ? kPredictive : kMixed;
  }
  switch (ranks) {
    case Ranks::kYes:
      return kRanks;
    case Ranks::kPartly:
      return kConfounded;
    case Ranks::kNo:
      return kUncorrelated;
    case Ranks::kUnknown:
      break;
  }
  return kInconclusive;
}

double fisher(std::optional<double> rho) {
  return std::atanh(std::clamp(rho.value_or(0), -0.99, 0.99));
}

// The standard error at which, four times in five, a correlation like this one is significant or
// its interval fits within ±0.3, whichever comes first.
double error_that_tells(const Finding& rho, size_t tests) {
  constexpr double kPowerQuantile = 0.84;
  const double z = std::abs(fisher(rho.value));
  const double threshold =
      quantile(boost::math::normal(), 1 - kSignificance / 2 / static_cast<double>(tests));
  return std::max(z / (threshold + kPowerQuantile),
                  (std::atanh(kWeakLink) - z) / (kNormalQuantile + kPowerQuantile));
}

Advice advise(const Evidence& evidence, size_t tests, size_t permutations) {
  using enum Advice::Kind;
  constexpr double kHopelessMisfit = 0.45;  // beyond it, simulated power was at most 31%
  const Link& link = evidence.link;
  if (evidence.design == Design::kPlaneWithoutReplicates) return {kReplicates};
  if (!link.rho.value) return {link.rho.remark == Remark::kTooFewRuns ? kReplicates : kNone};
  const auto runs = static_cast<double>(link.rho.n);
  const double needed = 1 / std::pow(error_that_tells(link.rho, tests), 2);  // degrees of freedom
  if (evidence.design == Design::kSmoothFit) {
    if (link.misfit && link.misfit->value > kHopelessMisfit) return {kTooManyHyperparameters};
    // With enough runs for its noise, the fit's own error is what stands in the way.
    return needed > runs ? Advice{kRuns, static_cast<size_t>(std::ceil(needed))}
                         : Advice{kReplicates};
  }
  const auto fewest = static_cast<size_t>(static_cast<double>(tests) / kSignificance);
  if (permutations + 1 < fewest && link.rho.significant()) return {kPermutations, fewest};
  // Each further seed adds a run to every cell, and takes one degree for its own effect.
  const auto cells = static_cast<double>(evidence.cells);
  const double seeds = 1 + std::ceil(needed / std::max(1.0, cells - 1));
  return {kSeeds, static_cast<size_t>(std::max(seeds, std::round(runs / cells) + 1))};
}

}  // namespace

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<double> adjusted(p_values.size());
  double floor = 0;
  auto left = static_cast<double>(p_values.size());
  for (const uint32_t test : Ranking(p_values).order) {
    floor = std::clamp(p_values[test] * left, floor, 1.0);
    adjusted[test] = floor;
    --left;
  }
  return adjusted;
}

std::vector<Verdict> decide(std::span<const Evidence> measures, size_t permutations) {
  std::vector<double> p_values;
  for (const Evidence& evidence : measures) {
    if (const auto p_value = evidence.link.rho.p_value) p_values.push_back(*p_value);
  }
  const std::vector<double> adjusted = holm(p_values);
  auto next = adjusted.begin();
  std::vector<Verdict> verdicts;
  for (const Evidence& evidence : measures) {
    Verdict& verdict = verdicts.emplace_back(
        Verdict{.measure = evidence.measure->name, .design = evidence.design});
    if (evidence.link.rho.p_value) verdict.adjusted_p_value = *next++;
    verdict.ranks = answer_ranks(evidence);
    verdict.adds = answer_adds(evidence, verdict.adjusted_p_value);
    verdict.verdict = word_of(verdict.ranks, verdict.adds, is_reversed(evidence));
    if (verdict.ranks == Ranks::kPartly) verdict.fails_on = failing_hyperparameters(evidence);
    if (verdict.adds == Adds::kUnknown)
      verdict.advice = advise(evidence, std::max<size_t>(adjusted.size(), 1), permutations);
  }
  return verdicts;
}

}  // namespace phdim
