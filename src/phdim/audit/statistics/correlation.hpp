#pragma once

#include "phdim/audit/statistics/permutation.hpp"
#include "phdim/audit/statistics/ranks.hpp"
#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// Spearman's ρ. None if either variable is constant. With `weights`, a run counts that many times.
std::optional<double> spearman(const Ranking& first, const Ranking& second,
                               std::span<const float> weights = {});

// ρ or τ with its two-sided test, which shuffles one variable across all runs.
Finding spearman_test(std::string statistic, const Ranking& first, const Ranking& second,
                      const Permutations& permutations);
Finding kendall_test(std::string statistic, const Ranking& first, const Ranking& second,
                     const Permutations& permutations);

// `spearman` and `kendall`.
Findings correlations(const Sample& sample, const Permutations& permutations);

// Their mean and standard deviation over seeds: `spearman_seed_mean`, `spearman_seed_sd` and so on.
Findings correlations_over_seeds(const Sample& sample);

// The mean and the standard deviation of at least two values.
std::pair<double, double> mean_and_deviation(std::span<const double> values);

// The 95% interval of a correlation whose standard error on Fisher's scale, atanh, is `error`.
void set_fisher_interval(Finding& finding, double error);
// Moves the end of an interval that lies nearer to zero by `distance`, but not past zero.
void reach_towards_zero(Finding& finding, double distance);
// The value ± `margin`, within ±1.
void set_interval(Finding& finding, double margin);
// How many standard errors make a 95% interval, if the error comes from two `units` or more.
double student_quantile(size_t units);

}  // namespace phdim
