// The audit's outcomes in English.
#pragma once

#include "phdim/audit/audit.hpp"

namespace phdim {

std::string_view name_of(Verdict::Word word);
std::string_view name_of(Ranks ranks);
std::string_view name_of(Adds adds);

// Why a finding has no value, or what its value leaves out. Empty if there is nothing to say.
std::string remark_text(const Finding& finding);

// Both answers, with the figures that they rest on.
std::string reason_text(const Audit& audit, const Verdict& verdict);
// A few words to follow the verdict, like "fails on width". May be empty.
std::string gist_text(const Audit& audit, const Verdict& verdict);

// "96 runs in 32 configurations of a and b".
std::string describe_runs(const Runs& runs);
// "a, b and c".
std::string list_text(const std::vector<std::string>& names);

}  // namespace phdim
