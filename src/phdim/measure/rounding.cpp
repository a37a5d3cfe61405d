#include "phdim/measure/rounding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "phdim/core/execution.hpp"

namespace phdim {
namespace {

// What some of a coordinate's values show.
struct Probe {
  double first = 0;
  double sum_of_squares = 0;
  uint32_t bits = 0;
  bool varies = false;
  bool whole = true;
  bool fits_float32 = true;

  void add(double value) {
    const auto narrow = static_cast<float>(value);
    sum_of_squares += value * value;
    bits |= std::bit_cast<uint32_t>(narrow);
    varies = varies || value != first;
    whole = whole && value == std::trunc(value);
    fits_float32 = fits_float32 && narrow == value;
  }

  // Counts, and values such as halves that use fewer bits than any type has, are exact.
  [[nodiscard]] bool is_rounded(ElementType type) const {
    const bool is_count = whole && type > ElementType::kBfloat16;
    return varies && fits_float32 && !is_count && used_bits(bits) >= kBfloat16Bits;
  }
};

}  // namespace

int used_bits(uint32_t union_of_bits) {
  return kFloat32Bits - std::min(std::countr_zero(union_of_bits), kFloat32Bits - 1);
}

int significant_bits(uint32_t union_of_bits) {
  const int used = used_bits(union_of_bits);
  if (used > kFloat16Bits) return kFloat32Bits;
  return used > kBfloat16Bits ? kFloat16Bits : kBfloat16Bits;
}

// Each value's error is uniform over a unit in its last place, which is 1 to 2 times 2⁻ᵇ of the
// value. The difference of two such errors has a deviation of 0.41 units.
double rounding_of(double norm, int bits) { return 0.6 * std::ldexp(norm, -bits); }

std::optional<Doubt> find_coarse_points(const MatrixView& points, bool manhattan, double edge) {
  constexpr size_t kProbedRows = 16;  // finer values do not all end in zeros by chance
  // Of very wide points, some evenly spread runs of columns stand for all.
  constexpr size_t kColumnsAtOnce = 16;
  constexpr size_t kMostRuns = 128;
  const size_t rows = std::min(kProbedRows, points.rows);
  const size_t stride = kColumnsAtOnce * divide_up(points.columns, kColumnsAtOnce * kMostRuns);
  double sum = 0;
  size_t probed = 0;
  int fewest_bits = kFloat32Bits;
  for (size_t first = 0; first < points.columns; first += stride) {
    const size_t count = std::min(kColumnsAtOnce, points.columns - first);
    probed += count;
    std::array<Probe, kColumnsAtOnce> probes;
    std::array<double, kColumnsAtOnce> values{};
    for (size_t row = 0; row < rows; ++row) {
      points.read(row * (points.rows - 1) / std::max<size_t>(rows - 1, 1), first,
                  std::span(values).first(count));
      for (size_t column = 0; column < count; ++column) {
        if (row == 0) probes[column].first = values[column];
        probes[column].add(values[column]);
      }
    }
    for (const Probe& probe : std::span(probes).first(count)) {
      if (!probe.is_rounded(points.type)) continue;
      const int bits = significant_bits(probe.bits);
      const double rounding =
          rounding_of(std::sqrt(probe.sum_of_squares / static_cast<double>(rows)), bits);
      sum += manhattan ? rounding : rounding * rounding;
      fewest_bits = std::min(fewest_bits, bits);
    }
  }
  sum *= static_cast<double>(points.columns) / static_cast<double>(probed);
  const double rounding = manhattan ? sum : std::sqrt(sum);
  if (edge >= kFewestRoundings * rounding) return std::nullopt;
  return Doubt{ReadingStatus::kTooCoarse,
               fmt::format("coordinates of {} significant bits round by about {:.2g}, and "
                           "neighbours lie {:.2g} apart; give finer numbers, or fewer points",
                           fewest_bits, rounding, edge)};
}

}  // namespace phdim
