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
    : points_(points),
      metric_(metric),
      execution_(std::move(execution)),
      matrix_(checked(points), metric, execution_),
      unit_(matrix_.entries().unit() * stretch) {}

const DistanceMatrix& Cloud::matrix() {
  if (skipped() > 0) neighbours_.reset();
  matrix_.resolve_all(execution_);
  return matrix_.entries();
}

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
  std::vector<size_t> open(count);
  std::iota(open.begin(), open.end(), size_t{0});
  while (!open.empty()) {  // a tree that uses a lower bound is made again once that tile is exact
    const Neighbours& neighbours =
        neighbours_ ? *neighbours_ : neighbours_.emplace(matrix_.entries(), execution_);
    std::vector<std::vector<Tile>> needed(count);
    parallel_for(open.size(), execution_, "spanning trees", [&](size_t place) {
      const size_t index = open[place];
      Tree tree = spanning_tree(matrix_.entries(), neighbours, subset(index));
      for (Edge& edge : tree) {
        if (const Tile tile = Tile::holding(edge.from, edge.to); !matrix_.is_exact(tile))
          needed[index].push_back(tile);
        edge.length *= unit_;
      }
      if (needed[index].empty()) take(index, std::move(tree));
    });
    std::erase_if(open, [&](size_t index) { return needed[index].empty(); });
    if (open.empty()) break;
    std::vector<Tile> tiles;
    for (const std::vector<Tile>& own : needed) tiles.insert(tiles.end(), own.begin(), own.end());
    neighbours_.reset();
    matrix_.resolve(std::move(tiles), execution_);
  }
}

}  // namespace phdim
