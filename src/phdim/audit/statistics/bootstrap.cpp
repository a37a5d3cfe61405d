#include "phdim/audit/statistics/bootstrap.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/granulated_kendall.hpp"
#include "phdim/audit/statistics/kendall.hpp"

namespace phdim {
Bootstrap::Bootstrap(const Runs& runs, const Rows& rows, Random stream)
    : by_seed_(has_replicates(Partition::by(runs.cells, rows))), units_(rows), stream_(stream) {
  Rows seeds;
  for (const Rows& seed : Partition::by(runs.replicates, rows).parts)
    seeds.push_back(runs.replicates[rows[seed.front()]]);
  // A few repeated configurations do not make a grid that each seed runs through.
  const size_t first_seeds = static_cast<size_t>(
      std::ranges::count(pick(runs.replicates, rows), seeds.empty() ? 0 : seeds.front()));
  by_seed_ = by_seed_ && seeds.size() > 1 && 3 * first_seeds <= 2 * rows.size();
  if (by_seed_) units_ = std::move(seeds);
  // Percentiles take many resamples. A deviation takes fewer, and so does a narrow interval.
  constexpr size_t kManyRuns = 500;
  resamples_ = rows.size() > kManyRuns ? 250 : 1000;
}

std::vector<double> Bootstrap::add_intervals(const Sample& sample, Findings& findings) const {
  if (sample.obstacle()) return std::vector(resamples_, kMissing);
  const Ranking measure(sample.measure);
  const Ranking gap(sample.gap);
  const GranulatedKendall granulated(sample);
  const Rows unit_of_run = by_seed_ ? pick(sample.runs.replicates, sample.rows) : sample.rows;
  std::vector<float> unit_weights(
      std::max<size_t>(sample.runs.size(), std::ranges::max(sample.runs.replicates) + 1));
  std::map<std::string, std::vector<double>> resampled;
  Random stream = stream_;
  for (size_t resample = 0; resample < resamples_; ++resample) {
    for (const uint32_t unit : units_) unit_weights[unit] = 0;
    for (size_t draw = 0; draw < units_.size(); ++draw)
      unit_weights[units_[stream.below(units_.size())]] += 1;
    const std::vector<float> weights = pick(unit_weights, unit_of_run);
    resampled["spearman"].push_back(spearman(measure, gap, weights).value_or(kMissing));
    resampled["kendall"].push_back(kendall(measure, gap, weights).value_or(kMissing));
    if (by_seed_)
      resampled["granulated_kendall"].push_back(granulated.value(unit_weights).value_or(kMissing));
  }
  for (Finding& finding : findings) {
    if (finding.group.empty() && resampled.contains(finding.statistic))
      set_interval(finding, resampled[finding.statistic]);
  }
  for (double& value : resampled["spearman"]) value = std::abs(value);
  return resampled["spearman"];
}

void Bootstrap::set_interval(Finding& finding, std::vector<double> resampled) const {
  std::erase_if(resampled, [](double value) { return std::isnan(value); });
  if (!finding.value || resampled.size() < resamples_ / 2) return;
  if (by_seed_) {
    // Percentiles of a few seeds are far too narrow, so this is Student's interval.
    const auto seeds = static_cast<double>(units_.size());
    const double deviation = mean_and_deviation(resampled).second * std::sqrt(seeds / (seeds - 1));
    phdim::set_interval(finding, student_quantile(units_.size()) * deviation);
  } else {
    std::ranges::sort(resampled);
    const auto tail =
        static_cast<size_t>(kSignificance / 2 * static_cast<double>(resampled.size()));
    finding.low = std::min(*finding.value, resampled[tail]);
    finding.high = std::max(*finding.value, resampled[resampled.size() - 1 - tail]);
  }
}

}  // namespace phdim
