#include "phdim/audit/statistics/sign_errors.hpp"

#include <algorithm>

namespace phdim {
namespace {

double share_opposed(const Sample& sample, const Rows& first, const Rows& second) {
  const auto sign = [](double from, double to) {
    return static_cast<int>(to > from) - static_cast<int>(to < from);
  };
  int64_t concordance = 0;
  for (const uint32_t i : first) {
    for (const uint32_t j : second)
      concordance +=
          sign(sample.measure[i], sample.measure[j]) * sign(sample.gap[i], sample.gap[j]);
  }
  return (1 -
          static_cast<double>(concordance) / static_cast<double>(first.size() * second.size())) /
         2;
}

}  // namespace

Findings sign_errors(const Sample& sample) {
  const std::vector<std::string> names{"sign_error_mean", "sign_error_max"};
  if (const auto obstacle = sample.obstacle()) return sample.undefined(names, *obstacle);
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
  if (count == 0) return sample.undefined(names, Remark::kNoNeighbouringCells);
  return {{names[0], sum / count, sample.size()}, {names[1], worst, sample.size()}};
}

}  // namespace phdim
