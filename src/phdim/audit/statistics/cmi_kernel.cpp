#include "phdim/audit/statistics/cmi_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phdim/audit/statistics/cmi_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

Ball find_ball(const RunDistances& distances, size_t k, int16_t guess) {
  const hn::CappedTag<int16_t, kCmiPadding> tag;
  HWY_ALIGN int16_t in_xyz[kMostCmiRuns];
  HWY_ALIGN int16_t in_xz[kMostCmiRuns];
  for (size_t run = 0; run < distances.length; run += hn::Lanes(tag)) {
    const auto along_x =
        hn::Abs(hn::Sub(hn::LoadU(tag, distances.x + run), hn::Set(tag, distances.own_x)));
    hn::Store(hn::Max(along_x, hn::LoadU(tag, distances.yz + run)), tag, in_xyz + run);
    hn::Store(hn::Max(along_x, hn::LoadU(tag, distances.z + run)), tag, in_xz + run);
  }
  const auto nearer_than = [&](const int16_t* values, int radius) HWY_ATTR {
    const auto limit = hn::Set(tag, static_cast<int16_t>(radius));
    size_t count = 0;
    for (size_t run = 0; run < distances.length; run += hn::Lanes(tag))
      count += hn::CountTrue(tag, hn::Lt(hn::Load(tag, values + run), limit));
    return count;
  };
  // The radius is the largest that has at most k runs strictly within it, the run itself among
  // them. Mostly it lies within 16 of the guess, and then five halvings without a branch find it.
  int radius = HWY_MAX(guess - 16, 0);
  int step = 16;
  if (nearer_than(in_xyz, radius) > k || nearer_than(in_xyz, radius + 32) <= k) {
    radius = 0;
    step = kMostCmiRuns;
  }
  for (; step > 0; step /= 2)
    radius += step * static_cast<int>(nearer_than(in_xyz, radius + step) <= k);
  return {static_cast<int16_t>(radius), nearer_than(in_xz, radius)};
}

}  // namespace
}  // namespace phdim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phdim {

HWY_EXPORT(find_ball);

Ball ball_of(const RunDistances& distances, size_t k, int16_t guess) {
  return HWY_DYNAMIC_DISPATCH(find_ball)(distances, k, guess);
}

}  // namespace phdim
#endif
