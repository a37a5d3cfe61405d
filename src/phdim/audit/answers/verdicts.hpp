// Two answers about each measure, and the one word that they make. docs/audit.md has the tables.
#pragma once

#include "phdim/audit/answers/evidence.hpp"

namespace phdim {

inline constexpr double kClearTau = 0.1;        // a measure ranks if τ is surely beyond this
inline constexpr double kWeakLink = 0.3;        // a correlation surely within this is of little use
inline constexpr double kPoorAgreement = 0.75;  // halfway from chance to perfect

// Does it order configurations by their gap, whichever setting is changed?
enum class Ranks : uint8_t { kYes, kPartly, kNo, kUnknown };
// Does it tell anything that the hyperparameters and the baselines do not?
enum class Adds : uint8_t { kYes, kLittle, kUnknown };

// What would tell, where `adds` is unknown.
struct Advice {
  enum class Kind : uint8_t {
    kNone,
    kSeeds,
    kRuns,
    kPermutations,
    kTooManyHyperparameters,
    kReplicates
  };
  Kind kind = Kind::kNone;
  size_t count = 0;
};

struct Verdict {
  enum class Word : uint8_t {
    kPredictive,
    kRanks,
    kMixed,
    kConfounded,
    kUncorrelated,
    kInconclusive
  };

  std::string measure;
  std::string group;
  Word verdict = Word::kInconclusive;
  Ranks ranks = Ranks::kUnknown;
  Adds adds = Adds::kUnknown;
  std::vector<std::string> fails_on;       // the hyperparameters that make `ranks` partly
  std::optional<double> adjusted_p_value;  // of partial_spearman, after Holm's correction
  Design design = Design::kReplicates;
  Advice advice;
};

// One verdict for each. Holm's correction runs over all of them, whatever their group.
std::vector<Verdict> decide(std::span<const Evidence> measures, size_t permutations);

// Holm's adjusted p-values.
std::vector<double> holm(std::span<const double> p_values);

}  // namespace phdim
