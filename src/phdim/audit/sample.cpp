#include "phdim/audit/sample.hpp"

#include <algorithm>
#include <cmath>

namespace phdim {

Sample::Sample(const Runs& all, const Series& series, Rows chosen)
    : runs(all), rows(std::move(chosen)) {
  std::erase_if(rows, [&](uint32_t row) { return std::isnan(series.values[row]); });
  measure = pick(series.values, rows);
  gap = pick(runs.gap.values, rows);
  cells = Partition::by(runs.cells, rows);
}

std::vector<const Factor*> Sample::varying() const {
  std::vector<const Factor*> factors;
  for (const Factor& factor : runs.hyper) {
    if (std::ranges::any_of(
            rows, [&](uint32_t row) { return factor.codes[row] != factor.codes[rows.front()]; }))
      factors.push_back(&factor);
  }
  return factors;
}

Partition Sample::slices(const Factor& factor, bool same_seed) const {
  std::vector<const std::vector<uint32_t>*> fixed;
  if (same_seed) fixed.push_back(&runs.replicates);
  for (const Factor& other : runs.hyper) {
    if (&other != &factor) fixed.push_back(&other.codes);
  }
  return Partition::by(fixed, rows);
}

std::string Sample::obstacle() const {
  if (size() < 2) return "fewer than two runs have a value";
  if (is_constant(gap)) return "the gap is constant";
  return is_constant(measure) ? "the measure is constant" : "";
}

Findings Sample::undefined(const std::vector<std::string>& statistics,
                           const std::string& reason) const {
  Findings findings;
  for (const std::string& statistic : statistics)
    findings.push_back({statistic, std::nullopt, size(), reason});
  return findings;
}

bool is_constant(std::span<const double> values) {
  if (values.empty()) return true;
  const auto [low, high] = std::ranges::minmax(values);
  const bool whole =
      std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  return high - low <= (whole ? 0 : kFloat32Rounding * std::abs(high));
}

}  // namespace phdim
