#include "phdim/measure/even_spacing.hpp"

#include <fmt/format.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace phdim {
namespace {

double spread_of_logs(std::span<const Edge> edges) {
  Eigen::ArrayXd logs(edges.size());
  std::ranges::transform(edges, logs.data(),
                         [](const Edge& edge) { return std::log(edge.length); });
  return std::sqrt((logs - logs.mean()).square().mean());
}

// Whether the tree mostly joins each row to the next, or to the one after if they oscillate.
bool follows_the_rows(std::span<const Edge> edges, std::span<const uint32_t> points) {
  const auto near = std::ranges::count_if(edges, [&](const Edge& edge) {
    const auto from = std::ranges::lower_bound(points, edge.from);
    return std::abs(std::ranges::lower_bound(points, edge.to) - from) <= 2;
  });
  return 4 * near >= 3 * std::ssize(edges);
}

// Whether one point in twenty has three others at just this distance. On a path none has.
bool branches_evenly(const Cloud& cloud, std::span<const uint32_t> points, double length) {
  constexpr size_t kProbes = 200;
  constexpr double kTie = 1e-3;  // allows for coordinates that were printed with a few digits
  const size_t probes = std::min(kProbes, points.size());
  size_t branching = 0;
  for (size_t probe = 0; probe < probes; ++probe) {
    const uint32_t centre = points[probe * points.size() / probes];
    const auto ties = std::ranges::count_if(points, [&](uint32_t other) {
      return std::abs(cloud.known_distance(centre, other).value_or(0) - length) < kTie * length;
    });
    branching += ties >= 3 ? 1 : 0;
  }
  return 20 * branching >= probes;
}

}  // namespace

std::optional<Doubt> find_even_spacing(Cloud& cloud, std::span<const uint32_t> points,
                                       double dimension) {
  // In a random sample of dimension d, the logs of the edges have a deviation of 1.05 / d or more.
  // Rounded or jittered points that come down to 0.7 / d give a dimension 5 to 25% too high.
  constexpr double kLeastSpread = 0.7;
  const auto edges = std::span(cloud.tree()).last(points.size() - 1);
  if (spread_of_logs(edges) * dimension >= kLeastSpread) return std::nullopt;
  // The steps of a trajectory in many coordinates are about equal too, and that is its nature.
  const double median = edges[edges.size() / 2].length;
  if (follows_the_rows(edges, points) && !branches_evenly(cloud, points, median))
    return std::nullopt;
  return Doubt{ReadingStatus::kEvenlySpaced,
               fmt::format("the points lie evenly, about {:.3g} apart, as on a lattice or after "
                           "rounding, which makes the dimension too high; measure the unrounded "
                           "points, or a random tenth of these",
                           median)};
}

}  // namespace phdim
