#include "phdim/audit/statistics/cell_layout.hpp"

#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;

template <class Transform>
ArrayXd in_each_cell(const CellLayout& layout, const ArrayXd& values, const Transform& transform) {
  ArrayXd result = ArrayXd::Zero(values.size());
  for (size_t cell = 0; cell < layout.cells(); ++cell) {
    const auto own = span_of(values).subspan(layout.starts[cell], layout.size_of(cell));
    if (!is_constant(own)) result.segment(layout.starts[cell], std::ssize(own)) = transform(own);
  }
  return result;
}

}  // namespace

CellLayout::CellLayout(const std::vector<Rows>& cells) {
  for (const Rows& cell : cells) {
    if (cell.size() < 2) continue;
    runs.insert(runs.end(), cell.begin(), cell.end());
    starts.push_back(static_cast<uint32_t>(runs.size()));
  }
}

ArrayXd CellLayout::arrange(const std::vector<double>& values) const {
  return array_of(pick(values, runs));
}

ArrayXd CellLayout::centred(const ArrayXd& values) const {
  return in_each_cell(*this, values, [](std::span<const double> own) {
    const ArrayXd array = array_of(own);
    return ArrayXd(array - array.mean());
  });
}

ArrayXd CellLayout::ranked_within_cells(const ArrayXd& values) const {
  return in_each_cell(*this, values,
                      [](std::span<const double> own) { return Ranking(own).centred_ranks(); });
}

}  // namespace phdim
