#include "phdim/audit/options.hpp"

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

std::span<const AuditOption> audit_options() {
  using enum AuditOption::Refers;
  using O = AuditOptions;
  static const std::vector<AuditOption> options{
      {"gap", &O::gap, kResults, "The gap's column, or two whose absolute difference it is"},
      {"hyper", &O::hyper, kSettings, "The hyperparameters"},
      {"measures", &O::measures, kResults, "The measures (default: the other numeric columns)"},
      {"baseline", &O::baseline, kResults,
       "What a measure must add to, or none (default: the training loss and the steps)"},
      {"versus", &O::versus, kResults,
       "Compare each measure with this (default: the best baseline, else the best measure)"},
      {"control", &O::control, kSettings,
       "What the paper's test regresses on (default: the learning rate)"},
      {"within", &O::within, kSettings,
       "Repeat the tests at each level of this (default: the batch size)"},
      {"by", &O::by, kSettings, "Repeat the whole audit at each level of this"},
      {"sweep", &O::sweep, kSettings, "Plot means against this in the report"},
      {"replicate", &O::replicate, kSettings,
       "A column that labels repeats (seeds and folds are found by their names)"},
      {"converged_only", &O::converged_only, kNothing,
       "Keep only runs whose status is ok, finished or the like"},
      {"permutations", &O::permutations, kNothing, "For each test"},
      {"seed", &O::seed, kNothing, "Of the permutations and resamples"},
  };
  return options;
}

void AuditOptions::validate() const {
  if (gap.empty() || gap.size() > 2)
    refuse("gap names {}, expected one, or two to subtract", count_of(gap.size(), "column"));
  if (permutations < 1 || permutations > limits::kPermutations)
    refuse("permutations is {}, expected 1 to {}", permutations, limits::kPermutations);
  if (baseline.size() > limits::kHyperparameters)
    refuse("baseline names {} columns, expected at most {}", baseline.size(),
           limits::kHyperparameters);
  if (hyper.size() > limits::kHyperparameters)
    refuse("hyper names {} columns, expected at most {}", hyper.size(), limits::kHyperparameters);
}

}  // namespace phdim
