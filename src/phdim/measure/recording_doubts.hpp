// What makes every measure of a recording's weights, or of its losses, meaningless.
#pragma once

#include <optional>

#include "phdim/core/recording.hpp"
#include "phdim/measure/cloud.hpp"
#include "phdim/measure/reading_status.hpp"

namespace phdim {

std::optional<Doubt> doubt_of_weights(const Recording& recording, Cloud& weights);
std::optional<Doubt> doubt_of_losses(const Recording& recording);

}  // namespace phdim
