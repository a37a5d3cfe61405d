#pragma once

#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading.hpp"

namespace phdim {

// The distances between consecutive points.
std::vector<double> step_lengths(Cloud& cloud);

// Their mean. It is not the learning rate.
Readings read_step_size(Cloud& cloud, const MeasureOptions& options);

}  // namespace phdim
