// Where checkpoints stand in a trajectory, as far as their names tell.
#pragma once

#include <string>
#include <vector>

namespace phdim {

struct CheckpointOrder {
  std::vector<std::string> names;  // at even steps, earliest first
  std::vector<std::string> notes;  // on any that were left out
};

// Refuses names that give no order, and steps that are uneven but for the first and the last.
CheckpointOrder order_checkpoints(const std::vector<std::string>& names);

bool differ_only_in_numbers(const std::string& first, const std::string& second);

}  // namespace phdim
