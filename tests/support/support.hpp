#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdlib>
#include <functional>
#include <string>

#include "phdim/core/error.hpp"

namespace phdim {

// RapidCheck takes its seed from the clock unless this names one.
inline const int property_seed = setenv("RC_PARAMS", "seed=1 max_success=60", /*overwrite=*/0);

inline void on_every_instruction_set(const std::function<void()>& check) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
  hwy::SetSupportedTargetsForTest(0);
}

inline auto is_refused_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

}  // namespace phdim
