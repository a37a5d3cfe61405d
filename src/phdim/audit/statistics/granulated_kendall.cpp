#include "phdim/audit/statistics/granulated_kendall.hpp"

#include <algorithm>

#include "phdim/audit/statistics/kendall.hpp"

namespace phdim {

GranulatedKendall::GranulatedKendall(const Sample& sample)
    : runs_(sample.size()), obstacle_(sample.obstacle()) {
  if (obstacle_) return;
  const size_t seeds = std::ranges::max(sample.runs.replicates) + 1;
  for (const Factor* factor : sample.varying()) {
    Part part{varying_group(*factor), std::vector<double>(seeds), std::vector<double>(seeds)};
    for (const Rows& slice : sample.slices(*factor, true).parts) {
      if (std::ranges::all_of(slice, [&](uint32_t run) {
            return sample.cells.of[run] == sample.cells.of[slice.front()];
          }))
        continue;
      const std::vector<double> measure = pick(sample.measure, slice);
      const auto tau = is_constant(measure)
                           ? std::nullopt
                           : kendall(Ranking(measure), Ranking(pick(sample.gap, slice)));
      if (!tau) {
        ++part.undefined;
        continue;
      }
      const uint32_t seed = sample.runs.replicates[sample.rows[slice.front()]];
      part.sums[seed] += *tau;
      part.counts[seed] += 1;
      part.runs += slice.size();
    }
    parts_.push_back(std::move(part));
  }
}

std::optional<double> GranulatedKendall::Part::mean(std::span<const float> seed_weights) const {
  double sum = 0;
  double count = 0;
  for (size_t seed = 0; seed < sums.size(); ++seed) {
    const double weight = seed_weights.empty() ? 1 : seed_weights[seed];
    sum += weight * sums[seed];
    count += weight * counts[seed];
  }
  return count > 0 ? std::optional(sum / count) : std::nullopt;
}

std::optional<double> GranulatedKendall::value(std::span<const float> seed_weights) const {
  std::vector<double> means;
  for (const Part& part : parts_) {
    if (const auto mean = part.mean(seed_weights)) means.push_back(*mean);
  }
  return means.empty() ? std::nullopt : std::optional(array_of(means).mean());
}

Findings GranulatedKendall::findings() const {
  const auto finding = [&](std::optional<double> value, size_t runs, size_t undefined) {
    Remark remark = obstacle_.value_or(value ? Remark::kNone : Remark::kNoNeighbouringCells);
    if (undefined > 0) remark = Remark::kSlicesLeftOut;
    return Finding{"granulated_kendall", value, runs, remark, undefined};
  };
  Findings findings(1);
  size_t undefined = 0;
  for (const Part& part : parts_) {
    findings.emplace_back(finding(part.mean(), part.runs, part.undefined)).group = part.group;
    undefined += part.undefined;
  }
  findings.front() = finding(value(), runs_, undefined);
  return findings;
}

}  // namespace phdim
