#include "phdim/audit/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/normal.hpp>
#include <cmath>

#include "phdim/audit/ranks.hpp"
#include "phdim/audit/within_cells.hpp"

namespace phdim {
namespace {

constexpr double kSmallLink = 0.4;

const Finding& finding_of(const Evidence& evidence, std::string_view statistic) {
  return *std::ranges::find_if(evidence.findings, [&](const Finding& finding) {
    return finding.statistic == statistic && finding.group.empty();
  });
}

// The seeds at which a correlation of `rho` is found four times in five, or its interval fits
// within ±0.4, whichever comes first.
size_t seeds_to_tell(const Evidence& evidence, double rho, size_t tests) {
  const double z = std::atanh(std::min(std::abs(rho), 0.7));
  const double to_reject =
      (quantile(boost::math::normal(), 1 - kSignificance / 2 / static_cast<double>(tests)) + 0.84) /
      std::max(z, 1e-3);
  const double to_bound = (1.96 + 0.84) / std::max(std::atanh(kSmallLink) - z, 1e-3);
  const double freedom = 2 + kFisherVariance * std::pow(std::min(to_reject, to_bound), 2);
  const size_t present = finding_of(evidence, "spearman").n / std::max<size_t>(evidence.cells, 1);
  return std::max({size_t{3}, present + 1,
                   1 + static_cast<size_t>(std::ceil(
                           freedom / std::max(1.0, static_cast<double>(evidence.cells) - 1)))});
}

// How well the measure ranks configurations, which a verdict does not say.
std::string ranking_figures(const Evidence& evidence) {
  std::string text;
  if (const auto psi = finding_of(evidence, "granulated_kendall").value)
    text += fmt::format(" Across configurations, Ψ = {:.2f}.", *psi);
  if (const auto r2 = finding_of(evidence, "r2_measure").value) {
    text += fmt::format(
        " Held-out R² is {:.2f} from the measure, {:.2f} from the hyperparameters and {:.2f} from "
        "both.",
        *r2, finding_of(evidence, "r2_hyperparameters").value.value_or(0),
        finding_of(evidence, "r2_both").value.value_or(0));
  }
  return text;
}

Verdict without_link(const Finding& overall, const std::string& within) {
  const double rho = overall.value.value_or(0);
  if (overall.significant()) {
    return {.verdict = "confounded",
            .reason = fmt::format("It correlates with the gap over all runs (ρ = {:.2f}), but {}.",
                                  rho, within)};
  }
  if (std::abs(rho) > kSmallLink) {
    return {
        .verdict = "inconclusive",
        .summary = "too few runs",
        .reason = fmt::format(
            "These runs are too few to confirm its correlation with the gap (ρ = {:.2f}), and {}.",
            rho, within)};
  }
  return {
      .verdict = "uncorrelated",
      .reason = fmt::format(
          "It shows no correlation with the gap over all runs (ρ = {:.2f}), and {}.", rho, within)};
}

Verdict judge(const Evidence& evidence, std::optional<double> adjusted_p, size_t tests,
              size_t permutations) {
  const Finding& overall = finding_of(evidence, "spearman");
  const Finding& partial = finding_of(evidence, "partial_spearman");
  const auto inconclusive = [](std::string summary, std::string reason) {
    return Verdict{
        .verdict = "inconclusive", .summary = std::move(summary), .reason = std::move(reason)};
  };
  if (!overall.value)
    return inconclusive(overall.note, fmt::format("Nothing can be tested: {}.", overall.note));
  const double rho = partial.value.value_or(0);
  const size_t seeds = seeds_to_tell(evidence, rho, tests);
  const std::string advice = fmt::format("About {} seeds of each configuration would tell.", seeds);
  const std::string_view direction = rho > 0 ? "larger" : "smaller";
  if (!evidence.replicated) {
    std::string hint = fmt::format("finds no link beyond the hyperparameters (ρ = {:.2f})", rho);
    if (partial.significant())
      hint = fmt::format("points to a {} gap where the measure is larger (ρ = {:.2f})", direction,
                         rho);
    if (!partial.value) hint = "is undefined, since " + partial.note;
    return inconclusive(
        "no replicates",
        fmt::format("Without replicates no test holds its level. An approximate regression {}. {}",
                    hint, advice));
  }
  if (static_cast<double>(tests) / static_cast<double>(permutations + 1) > kSignificance) {
    return inconclusive(
        "too few permutations",
        fmt::format("No p-value can be small enough; use at least {} permutations.", 20 * tests));
  }
  if (partial.note == kConstantWithinCells)
    return without_link(overall, "it is constant once the hyperparameters are fixed");
  if (!partial.low || !partial.high || !adjusted_p)
    return inconclusive(fmt::format("try {} seeds", seeds),
                        fmt::format("The test is undefined: {}. {}", partial.note, advice));

  const std::string figures =
      fmt::format("partial ρ = {:.2f}, 95% interval {:.2f} to {:.2f}, adjusted p = {:.2g}", rho,
                  *partial.low, *partial.high, *adjusted_p);
  if (*adjusted_p <= kSignificance) {
    return {.verdict = "predictive",
            .summary = fmt::format("of a {} gap", direction),
            .reason = fmt::format(
                "With the hyperparameters held fixed, a larger value goes with a {} gap ({}).",
                direction, figures)};
  }
  if (*partial.low >= -kSmallLink && *partial.high <= kSmallLink)
    return without_link(
        overall,
        fmt::format("with the hyperparameters held fixed any link is small ({})", figures));
  return inconclusive(
      fmt::format("try {} seeds", seeds),
      fmt::format("With the hyperparameters held fixed, the runs lean to a {} gap where the "
                  "measure is larger, but neither show a link nor rule one out ({}). {}",
                  direction, figures, advice));
}

}  // namespace

std::vector<double> holm(std::span<const double> p_values) {
  std::vector<double> adjusted(p_values.size());
  double floor = 0;
  auto left = static_cast<double>(p_values.size());
  for (const uint32_t test : Ranking(p_values).order)
    adjusted[test] = floor = std::clamp(p_values[test] * left--, floor, 1.0);
  return adjusted;
}

std::vector<Verdict> decide(std::span<const Evidence> measures, size_t permutations) {
  const auto p_value_of = [](const Evidence& evidence) {
    return evidence.replicated ? finding_of(evidence, "partial_spearman").p_value : std::nullopt;
  };
  std::vector<double> p_values;
  for (const Evidence& evidence : measures) {
    if (const auto p_value = p_value_of(evidence)) p_values.push_back(*p_value);
  }
  const std::vector<double> adjusted = holm(p_values);
  std::vector<Verdict> verdicts;
  auto next = adjusted.begin();
  for (const Evidence& evidence : measures) {
    const auto adjusted_p = p_value_of(evidence) ? std::optional(*next++) : std::nullopt;
    Verdict& verdict = verdicts.emplace_back(
        judge(evidence, adjusted_p, std::max<size_t>(adjusted.size(), 1), permutations));
    verdict.reason += ranking_figures(evidence);
    verdict.adjusted_p_value = adjusted_p;
  }
  return verdicts;
}

}  // namespace phdim
