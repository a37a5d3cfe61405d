#pragma once

#include "phdim/measure/spanning_tree.hpp"

namespace phdim {

// Completes a minimum spanning tree of `points` (ascending) by Prim's algorithm. Points with the
// same `labels[point]` are a cluster, which `tree` spans already.
void join_clusters(const DistanceMatrix& matrix, const Neighbours& neighbours,
                   std::span<const uint32_t> points, std::span<const uint32_t> labels, Tree& tree);

}  // namespace phdim
