#include "phdim/measure/cloud.hpp"

#include <numeric>

#include "phdim/core/error.hpp"
#include "phdim/measure/components.hpp"

namespace phdim {
namespace {

const MatrixView& checked(const MatrixView& points) {
  if (points.rows == 0 || points.columns == 0)
    refuse("found {} rows of {} values, expected at least one of each", points.rows,
           points.columns);
  DistanceMatrix::require_room(points.rows);
  return points;
}

}  // namespace

Cloud::Cloud(const MatrixView& points, Metric metric, Execution execution, double stretch)
    : execution_(std::move(execution)),
      matrix_(distance_matrix(checked(points), metric, execution_)),
      unit_(matrix_.unit() * stretch) {}

const Tree& Cloud::tree() {
  if (!tree_) {
    std::vector<uint32_t> all(size());
    std::iota(all.begin(), all.end(), 0U);
    Tree whole;
    for_each_tree(
        1, [&](size_t) { return all; }, [&](size_t, Tree tree) { whole = std::move(tree); });
    std::ranges::stable_sort(whole, {}, &Edge::length);
    tree_ = std::move(whole);
  }
  return *tree_;
}

std::vector<uint32_t> Cloud::distinct_points() {
  Components coincident(size());
  for (const Edge& edge : tree()) {
    if (edge.length == 0) coincident.join(edge.from, edge.to);
  }
  std::vector<uint32_t> distinct;
  std::vector<bool> seen(size());
  for (uint32_t point = 0; point < size(); ++point) {
    if (!seen[coincident.root(point)]) distinct.push_back(point);
    seen[coincident.root(point)] = true;
  }
  return distinct;
}

void Cloud::for_each_tree(size_t count, const Subset& subset, const TakeTree& take) {
  if (!neighbours_) neighbours_.emplace(matrix_, execution_);
  parallel_for(count, execution_, "spanning trees", [&](size_t index) {
    Tree tree = spanning_tree(matrix_, *neighbours_, subset(index));
    for (Edge& edge : tree) edge.length *= unit_;
    take(index, std::move(tree));
  });
}

}  // namespace phdim
