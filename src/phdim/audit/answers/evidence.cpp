#include "phdim/audit/answers/evidence.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/agreement.hpp"
#include "phdim/audit/statistics/cell_means.hpp"
#include "phdim/audit/statistics/configuration_kendall.hpp"
#include "phdim/audit/statistics/correlation.hpp"
#include "phdim/audit/statistics/smooth_link.hpp"
#include "phdim/audit/statistics/within_cells.hpp"

namespace phdim {
namespace {

Design design_of(const HeldFixed& fixed) {
  if (fixed.replicated()) return Design::kReplicates;
  std::vector<Factor> factors;
  for (const Factor* factor : fixed.sample.varying())
    factors.push_back(factor->among(fixed.sample.rows));
  const bool is_plane =
      factors.size() == 2 && fills_a_grid(factors, fixed.sample.cells.parts.size());
  return is_plane ? Design::kPlaneWithoutReplicates : Design::kSmoothFit;
}

// The standard error of a configuration's mean gap, where any pair of them needs it.
double gap_error_of(const Sample& sample, Random stream) {
  if (sample.replicated()) return std::sqrt(CellMeans(sample, sample.gap).mean_squared_error);
  return has_neighbouring_cells(sample) ? noise_of_the_gap(sample, stream) : 0;
}

// The one that was named, else the best baseline, else the best measure.
size_t choose_rival(const Runs& runs, const std::vector<Evidence>& all) {
  const auto claim = [&](const Evidence& evidence) {
    const std::string& name = evidence.measure->name;
    return std::tuple(name == runs.versus, evidence.tau.value.has_value(), runs.is_baseline(name),
                      std::abs(evidence.tau.value.value_or(0)));
  };
  return std::ranges::max_element(all, {}, claim) - all.begin();
}

}  // namespace

std::vector<Link> links_of(const Runs& runs, const Rows& rows, const Permutations& permutations,
                           const Execution& execution) {
  constexpr size_t kMostInBatch = 64;  // which bounds the memory of their null distributions
  std::vector<HeldFixed> measures;
  measures.reserve(runs.measures.size());
  std::vector<Link> links(runs.measures.size());
  std::vector<std::vector<const HeldFixed*>> batches;
  for (size_t index = 0; index < links.size(); ++index) {
    const HeldFixed& fixed = measures.emplace_back(runs, runs.measures[index], rows);
    if (const auto obstacle = fixed.sample.obstacle()) {
      links[index] = Link::undefined(fixed.sample, *obstacle);
      continue;
    }
    auto batch = std::ranges::find_if(batches, [&](const auto& members) {
      return (members.size() < kMostInBatch || !fixed.replicated()) &&
             members.front()->is_like(fixed);
    });
    if (batch == batches.end()) batch = batches.emplace(batches.end());
    batch->push_back(&fixed);
  }
  // Permutations share the threads among themselves, and a smooth fit takes one.
  const bool permutes = std::ranges::all_of(measures, &HeldFixed::replicated);
  parallel_for(batches.size(), {permutes ? 1 : execution.threads, execution.on_progress},
               "testing links", [&](size_t index) {
                 const std::vector<const HeldFixed*>& batch = batches[index];
                 std::vector<Link> found =
                     batch.front()->replicated()
                         ? links_within_cells(batch, permutations)
                         : links_beyond_a_smooth_fit(batch, permutations.stream());
                 for (size_t place = 0; place < batch.size(); ++place)
                   links[batch[place] - measures.data()] = std::move(found[place]);
               });
  return links;
}

std::vector<Evidence> gather_evidence(const Runs& runs, const Rows& rows,
                                      const Permutations& permutations,
                                      const Execution& execution) {
  const std::vector<const Series*> contestants = runs.contestants();
  const Random stream = permutations.stream().split("configurations");
  const double gap_error = gap_error_of(Sample(runs, runs.gap, rows), stream);
  std::vector<Evidence> all(contestants.size());
  std::vector<std::optional<ConfigurationKendall>> taus(all.size());
  parallel_for(all.size(), execution, "ranking", [&](size_t index) {
    const Sample sample(runs, *contestants[index], rows);
    Evidence& evidence = all[index];
    evidence.measure = contestants[index];
    evidence.cells = sample.cells.parts.size();
    evidence.design = design_of(HeldFixed(runs, sample.series, rows));
    evidence.tau = taus[index].emplace(sample, stream).finding();
    evidence.overall_rho = spearman(Ranking(sample.measure), Ranking(sample.gap));
    if (evidence.tau.value)
      evidence.agreements = agreements(sample, *evidence.tau.value, gap_error);
  });

  const size_t rival = choose_rival(runs, all);
  const Rows of_rival = Sample(runs, *contestants[rival], rows).rows;
  parallel_for(all.size(), execution, "comparing", [&](size_t index) {
    // A paired comparison needs the runs that have both.
    const Sample own(runs, *contestants[index], of_rival);
    const auto tau_of = [&](size_t which) {
      const std::optional<ConfigurationKendall>& whole = taus[which];
      return whole && whole->finding().n == own.size()
                 ? *whole
                 : ConfigurationKendall(Sample(runs, *contestants[which], own.rows), stream);
    };
    Finding& versus = all[index].versus;
    versus = tau_of(index).less(tau_of(rival));
    versus.against = contestants[rival]->name;
    if (index == rival) versus.low = versus.high = versus.value;
  });

  std::vector<Link> links = links_of(runs, rows, permutations, execution);
  for (size_t index = 0; index < links.size(); ++index) {
    all[index].link = std::move(links[index]);
    if (all[index].design == Design::kPlaneWithoutReplicates)
      reach_towards_zero(all[index].link.rho, 1);
  }
  return all;
}

}  // namespace phdim
