// The finite lifetimes in degree 0 of a Vietoris–Rips filtration are the edge lengths of a minimum
// spanning tree, so this is all the persistent homology that phdim needs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "phdim/measure/neighbours.hpp"

namespace phdim {

struct Edge {
  uint32_t from;
  uint32_t to;
  double length;
};
using Tree = std::vector<Edge>;

// An exact minimum spanning tree of `points` (ascending), with lengths in the matrix's unit.
Tree spanning_tree(const DistanceMatrix& matrix, const Neighbours& neighbours,
                   std::span<const uint32_t> points);

}  // namespace phdim
