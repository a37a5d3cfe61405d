#include "phdim/audit/sign_errors.hpp"

#include <algorithm>

namespace phdim {
namespace {

double share_opposed(const Sample& sample, const Rows& first, const Rows& second) {
  size_t opposed = 0;
  for (const uint32_t i : first) {
    for (const uint32_t j : second) {
      const bool apart = sample.measure[i] != sample.measure[j] && sample.gap[i] != sample.gap[j];
      opposed += static_cast<size_t>(apart) &
                 static_cast<size_t>((sample.measure[i] > sample.measure[j]) !=
                                     (sample.gap[i] > sample.gap[j]));
    }
  }
  return static_cast<double>(opposed) / static_cast<double>(first.size() * second.size());
}

}  // namespace

Findings sign_errors(const Sample& sample) {
  const std::vector<std::string> names{"sign_error_mean", "sign_error_max"};
  if (const std::string obstacle = sample.obstacle(); !obstacle.empty())
    return sample.undefined(names, obstacle);
  double sum = 0;
  double worst = 0;
  double count = 0;
  for (const Factor* factor : sample.varying()) {
    for (const Rows& slice : sample.slices(*factor, false).parts) {
      std::vector<Rows> cells = Partition::by(sample.cells.of, slice).parts;
      for (size_t first = 0; first < cells.size(); ++first) {
        cells[first] = pick(slice, cells[first]);
        for (size_t second = 0; second < first; ++second, ++count) {
          const double share = share_opposed(sample, cells[first], cells[second]);
          sum += share;
          worst = std::max(worst, share);
        }
      }
    }
  }
  if (count == 0) return sample.undefined(names, "no two runs differ in just one hyperparameter");
  return {{names[0], sum / count, sample.size()}, {names[1], worst, sample.size()}};
}

}  // namespace phdim
