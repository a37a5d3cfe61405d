// Packs a row of a cloud for the distance kernel, compiled for each instruction set.
#pragma once

#include "phdim/measure/coordinates.hpp"

namespace phdim {

// Writes the panel's columns, times `scale`, side by side. `values` start at its first column, and
// `packed` has room for 16 more than it needs.
void pack_panel(const Panel& panel, const float* values, float scale, float* packed);
void pack_panel(const Panel& panel, const double* values, double scale, double* packed);

}  // namespace phdim
