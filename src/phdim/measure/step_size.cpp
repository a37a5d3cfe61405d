#include "phdim/measure/step_size.hpp"

#include <numeric>

namespace phdim {

std::vector<double> step_lengths(Cloud& cloud) {
  std::vector<double> lengths;
  for (size_t point = 1; point < cloud.size(); ++point) lengths.push_back(cloud.step_to(point));
  return lengths;
}

Readings read_step_size(Cloud& cloud, const MeasureOptions& /*options*/) {
  const std::vector<double> lengths = step_lengths(cloud);
  if (lengths.empty()) return {{"step_size", std::nullopt, "one point makes no step"}};
  return {{"step_size", std::accumulate(lengths.begin(), lengths.end(), 0.0) /
                            static_cast<double>(lengths.size())}};
}

}  // namespace phdim
