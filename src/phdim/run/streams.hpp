#pragma once

#include "phdim/core/random.hpp"
#include "phdim/io/json.hpp"

namespace phdim {

// The root of a run's random streams. Runs of different streams are independent, as the audit
// takes them to be.
Random run_stream(const Json& settings);

// Splits `stream` by each training setting in `changed` that format 1 did not begin with.
Random split_by_later_settings(Random stream, const Json& changed);

}  // namespace phdim
