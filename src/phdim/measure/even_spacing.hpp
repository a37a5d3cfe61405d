// The PH dimension assumes a random sample. Points that keep their distance from each other, as on
// a lattice, have a longer tree than random ones, though their small subsets do not. That steepens
// the slope: a square lattice gives 3.5.
#pragma once

#include <optional>
#include <span>

#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading_status.hpp"

namespace phdim {

// `points` are the cloud's distinct ones, and `dimension` is the highest that the fit allows.
std::optional<Doubt> find_even_spacing(Cloud& cloud, std::span<const uint32_t> points,
                                       double dimension);

}  // namespace phdim
