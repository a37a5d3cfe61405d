#include "phdim/audit/cell_ranks.hpp"

#include "phdim/audit/ranks.hpp"

namespace phdim {

CellRanks::CellRanks(const Sample& sample) : starts{0} {
  for (const Rows& cell : sample.cells.parts) {
    if (cell.size() < 2) continue;
    runs.insert(runs.end(), cell.begin(), cell.end());
    starts.push_back(static_cast<uint32_t>(runs.size()));
  }
  const auto rank = [&](const std::vector<double>& values) {
    Eigen::ArrayXd ranks = Eigen::ArrayXd::Zero(std::ssize(runs));
    for (size_t cell = 0; cell < cells(); ++cell) {
      const std::vector<double> own =
          pick(values, std::span(runs).subspan(starts[cell], size_of(cell)));
      if (!is_constant(own))
        ranks.segment(starts[cell], std::ssize(own)) = Ranking(own).centred_ranks();
    }
    return ranks;
  };
  measure = rank(sample.measure);
  gap = rank(sample.gap);
}

}  // namespace phdim
