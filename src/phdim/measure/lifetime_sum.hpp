#pragma once

#include <span>

#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading.hpp"

namespace phdim {

// E_α = Σ (length / unit)^α over a tree's edges.
double lifetime_sum(std::span<const Edge> edges, double alpha, double unit = 1);

Readings read_lifetime_sum(Cloud& cloud, const MeasureOptions& options);

}  // namespace phdim
