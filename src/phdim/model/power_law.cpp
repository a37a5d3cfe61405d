#include "phdim/model/power_law.hpp"

#include <algorithm>
#include <cmath>
#include <span>

namespace phdim {
namespace {

// Gives up once it reaches `limit`, as most tails do after a few values.
double distance_from_power_law(std::span<const double> logs, double alpha, double limit) {
  double distance = 0;
  for (size_t rank = 0; rank < logs.size() && distance < limit; ++rank) {
    const double expected = 1 - std::exp((1 - alpha) * (logs[rank] - logs[0]));
    const double found = static_cast<double>(rank) / static_cast<double>(logs.size());
    distance = std::max(distance, std::abs(expected - found));
  }
  return distance;
}

}  // namespace

std::optional<double> tail_exponent(std::vector<double> eigenvalues) {
  constexpr size_t kFewest = 20;
  // Below this share of the largest an eigenvalue counts as zero. A fixed cut would let the
  // layer's scale move α.
  constexpr double kZero = 1e-10;
  // Eigenvalues that are closer than this share differ by the rounding of float32 weights.
  constexpr double kEqual = 1e-5;
  std::ranges::sort(eigenvalues);
  std::vector<double> logs;
  for (const double value : eigenvalues) {
    if (value > kZero * eigenvalues.back()) logs.push_back(std::log(value));
  }
  if (logs.size() < kFewest) return std::nullopt;

  std::optional<double> best;
  double least = HUGE_VAL;
  double sum = logs.back();
  for (size_t count = 2; count <= logs.size(); ++count) {
    const std::span tail = std::span(logs).last(count);
    sum += tail[0];
    const double mean_excess = sum / static_cast<double>(count) - tail[0];
    if (mean_excess < kEqual) continue;
    const double alpha = 1 + 1 / mean_excess;
    const double distance = distance_from_power_law(tail, alpha, least);
    if (distance >= least) continue;
    least = distance;
    best = alpha;
  }
  return best;
}

}  // namespace phdim
