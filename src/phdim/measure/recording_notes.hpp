#pragma once

#include <string>

#include "phdim/core/recording.hpp"

namespace phdim {

// Says which tensors counted and how many iterates were no step. Empty if nothing was left out.
std::string recording_note(const Recording& recording);

}  // namespace phdim
