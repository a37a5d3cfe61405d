#include "phdim/audit/statistics/sample.hpp"

#include <algorithm>
#include <cmath>

namespace phdim {

Sample::Sample(const Runs& all, const Series& of_measure, Rows chosen)
    : runs(all), series(of_measure), rows(std::move(chosen)) {
  std::erase_if(rows, [&](uint32_t row) { return std::isnan(series.values[row]); });
  measure = pick(series.values, rows);
  gap = pick(runs.gap.values, rows);
  cells = Partition::by(runs.cells, rows);
}

std::vector<const Factor*> Sample::varying() const {
  std::vector<const Factor*> factors;
  for (const Factor& factor : runs.hyper) {
    if (factor.varies_in(rows)) factors.push_back(&factor);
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

std::optional<Remark> Sample::obstacle() const {
  if (size() < 2) return Remark::kTooFewRuns;
  if (is_constant(gap)) return Remark::kConstantGap;
  if (is_constant(measure)) return Remark::kConstantMeasure;
  return std::nullopt;
}

Findings Sample::undefined(const std::vector<std::string>& statistics, Remark reason) const {
  Findings findings;
  for (const std::string& statistic : statistics)
    findings.push_back({statistic, std::nullopt, size(), reason});
  return findings;
}

}  // namespace phdim
