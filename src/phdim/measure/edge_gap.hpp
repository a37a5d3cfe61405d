// A sharp gap among a tree's edge lengths means two scales in one cloud, and no one dimension.
#pragma once

#include <optional>

#include "phdim/measure/reading_status.hpp"
#include "phdim/measure/spanning_tree.hpp"

namespace phdim {

// `tree` spans a whole cloud, shortest edge first. The status is kOutlier or kNearDuplicates.
std::optional<Doubt> find_edge_gap(const Tree& tree, double alpha);

}  // namespace phdim
