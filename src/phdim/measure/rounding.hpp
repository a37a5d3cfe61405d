// Where rounding is not small beside the distances between neighbours, the geometry is the
// rounding's: each coordinate gains noise of its own, and the dimension rises.
#pragma once

#include <cstdint>
#include <optional>

#include "phdim/core/matrix.hpp"
#include "phdim/measure/reading_status.hpp"

namespace phdim {

inline constexpr int kBfloat16Bits = 8;
inline constexpr int kFloat16Bits = 11;
inline constexpr int kFloat32Bits = 24;

// Noise of a fifth of a step lengthens it by 2%, which is about the spread of one draw.
inline constexpr double kFewestRoundings = 5;

// The significant bits that some float32 values use, from the union of their bits. They are judged
// from the values, since 16-bit numbers are often widened before they are handed over.
int used_bits(uint32_t union_of_bits);
// Those of the narrowest of the three types that holds these values.
int significant_bits(uint32_t union_of_bits);

// How far rounding to `bits` sets two nearby vectors of this norm apart.
double rounding_of(double norm, int bits);

// Judges each coordinate's rounding, against the median edge of the points' tree.
std::optional<Doubt> find_coarse_points(const MatrixView& points, bool manhattan, double edge);

}  // namespace phdim
