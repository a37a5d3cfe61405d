#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace phdim {

// As the only baseline, it asks for none.
inline constexpr std::string_view kNoBaseline = "none";

// Each name is a column of the table. audit_options() says what each option is for.
struct AuditOptions {
  using Names = std::vector<std::string>;

  Names gap;
  Names hyper;
  Names measures;
  Names control;
  std::string within;
  std::string by;
  std::string sweep;
  std::string replicate;
  bool converged_only = false;
  uint64_t permutations = 9999;
  uint64_t seed = 0;
  Names baseline;
  std::string versus;
  // A study knows which columns are settings. In any other table, the audit looks for them.
  std::optional<Names> settings;

  void validate() const;
};

// One member of AuditOptions, as the command line, specs and Python know it.
struct AuditOption {
  // What its value names. A spec checks settings against its grid, and results against its table.
  enum class Refers : uint8_t { kNothing, kSettings, kResults };

  std::string name;
  std::variant<AuditOptions::Names AuditOptions::*, std::string AuditOptions::*,
               bool AuditOptions::*, uint64_t AuditOptions::*>
      member;
  Refers refers;
  std::string help;
};

std::span<const AuditOption> audit_options();

}  // namespace phdim
