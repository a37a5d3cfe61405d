// A sharp gap among a tree's edge lengths means two scales in one cloud, and no one dimension.
#pragma once

#include <optional>
#include <string>

#include "phdim/measure/spanning_tree.hpp"

namespace phdim {

struct EdgeGap {
  std::string status;  // "outlier" or "near_duplicates"
  std::string reason;
};

// `tree` spans a whole cloud, shortest edge first.
std::optional<EdgeGap> find_edge_gap(const Tree& tree, double alpha);

}  // namespace phdim
