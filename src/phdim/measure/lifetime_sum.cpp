#include "phdim/measure/lifetime_sum.hpp"

#include <cmath>

namespace phdim {

double lifetime_sum(std::span<const Edge> edges, double alpha, double unit) {
  double sum = 0;
  for (const Edge& edge : edges)
    sum += alpha == 1 ? edge.length / unit : std::pow(edge.length / unit, alpha);
  return sum;
}

Readings read_lifetime_sum(Cloud& cloud, const MeasureOptions& options) {
  return {{"lifetime_sum", lifetime_sum(cloud.tree(), options.alpha)}};
}

}  // namespace phdim
