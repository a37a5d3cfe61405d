#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "phdim/core/text.hpp"

namespace phdim {

// How a run ended. With kMaxSteps its stopping rule never held, and it was measured all the same.
enum class RunStatus : uint8_t { kOk, kMaxSteps, kDiverged, kFailed };

inline const std::array<std::string, 4> kRunStatusNames{"ok", "max_steps", "diverged", "failed"};

inline const std::string& name_of(RunStatus status) {
  return kRunStatusNames.at(static_cast<size_t>(status));
}

// Refuses an unknown name.
inline RunStatus run_status_named(std::string_view name) {
  return static_cast<RunStatus>(require_name(name, kRunStatusNames, "status"));
}

}  // namespace phdim
