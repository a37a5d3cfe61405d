#pragma once

#include <cstddef>
#include <cstdint>

namespace phdim {

inline constexpr size_t kMostCmiRuns = 1024;
inline constexpr size_t kCmiPadding = 32;  // arrays have a multiple of this length
inline constexpr int16_t kFar = 4096;      // the distance to padding

// One run's distances to all runs, itself included, in the maximum norm on ranks.
struct RunDistances {
  const int16_t* x;  // each run's rank in x
  int16_t own_x;
  const int16_t* yz;
  const int16_t* z;
  size_t length;
};

struct Ball {
  int16_t radius;  // the distance in (x, y, z) to the k-th nearest other run
  size_t in_xz;    // runs strictly nearer than that in (x, z)
};

// The search for the radius starts from `guess`.
Ball ball_of(const RunDistances& distances, size_t k, int16_t guess);

}  // namespace phdim
