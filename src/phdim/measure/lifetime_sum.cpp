#include "phdim/measure/lifetime_sum.hpp"

#include <cmath>

namespace phdim {

double lifetime_sum(std::span<const Edge> edges, double alpha, double unit) {
  long double sum = 0;  // so that the order of the edges leaves no trace
  for (const Edge& edge : edges)
    sum += alpha == 1 ? edge.length / unit : std::pow(edge.length / unit, alpha);
  return static_cast<double>(sum);
}

Readings read_lifetime_sum(Cloud& cloud, const MeasureOptions& options) {
  return {{"lifetime_sum", lifetime_sum(cloud.tree(), options.alpha)}};
}

}  // namespace phdim
