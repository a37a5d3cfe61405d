#pragma once

#include "phdim/study/spec.hpp"

namespace phdim {

// What a spec would cost, from the official sizes of the data sets. It touches no data.
Json dry_run(const Spec& spec);
std::string dry_run_text(const Json& costs);

}  // namespace phdim
