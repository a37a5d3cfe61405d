#include "phdim/audit/statistics/cell_means.hpp"

#include <cmath>

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

// Means that differ only by the rounding of their sums are a tie.
double without_last_bits(double value) {
  constexpr int kKeptBits = 40;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, kKeptBits)), exponent - kKeptBits);
}

}  // namespace

CellMeans::CellMeans(const Sample& sample, const std::vector<double>& values)
    : residuals(values.size()) {
  for (const Rows& cell : sample.cells.parts) {
    const std::vector<double> own = pick(values, cell);
    const double mean = array_of(own).mean();
    means.push_back(without_last_bits(mean));
    if (is_constant(own)) continue;
    const auto size = static_cast<double>(cell.size());
    for (const uint32_t run : cell)
      residuals[run] = (values[run] - mean) * std::sqrt(size / (size - 1));
  }
  for (const Factor& seed : sample.runs.seeds) {
    for (const Rows& runs : Partition::by(seed.codes, sample.rows).parts) {
      if (runs.size() < 2) continue;
      const auto size = static_cast<double>(runs.size());
      const double mean = array_of(pick(residuals, runs)).mean();
      for (const uint32_t run : runs)
        residuals[run] = (residuals[run] - mean) * std::sqrt(size / (size - 1));
    }
  }
  double replicated = 0;
  for (const Rows& cell : sample.cells.parts) {
    if (cell.size() < 2) continue;
    mean_squared_error +=
        array_of(pick(residuals, cell)).square().mean() / static_cast<double>(cell.size());
    ++replicated;
  }
  mean_squared_error /= std::max(replicated, 1.0);
}

}  // namespace phdim
