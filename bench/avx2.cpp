// Preloaded into a program, this keeps Highway from choosing anything wider than AVX2.
#include <hwy/targets.h>

namespace {
// Better targets have lower bits.
[[gnu::constructor]] void disable_wider_targets() { hwy::DisableTargets(HWY_AVX2 - 1); }
}  // namespace
