#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "phdim/measure/lazy_matrix.hpp"
#include "phdim/measure/spanning_tree.hpp"

namespace phdim {

// A finite (pseudo)metric space, as the measures see it. Its distances are computed once, and
// shared by all measures. The points must outlive it.
class Cloud {
 public:
  // Every length is multiplied by `stretch`: 1 / columns turns a Manhattan sum into a mean.
  Cloud(const MatrixView& points, Metric metric, Execution execution = {}, double stretch = 1);

  [[nodiscard]] size_t size() const { return matrix_.entries().size(); }
  [[nodiscard]] const Execution& execution() const { return execution_; }
  [[nodiscard]] const MatrixView& points() const { return points_; }
  [[nodiscard]] Metric metric() const { return metric_; }
  [[nodiscard]] double stretch() const { return unit_ / matrix_.entries().unit(); }
  // Those that vary. A precomputed matrix has none.
  [[nodiscard]] std::optional<size_t> coordinates() const { return matrix_.coordinates(); }
  // Without computing it. After tree(), those between near points are known.
  [[nodiscard]] std::optional<double> known_distance(size_t first, size_t second) const {
    if (!matrix_.is_exact(Tile::holding(first, second))) return std::nullopt;
    return matrix_.entries().entry(first, second) * unit_;
  }
  // The distance from the point before.
  [[nodiscard]] double step_to(size_t point) const {
    return matrix_.entries().entry(point, point - 1) * unit_;
  }
  // All distances, of which trees need only some. An entry times unit() is a length.
  const DistanceMatrix& matrix();
  [[nodiscard]] double unit() const { return unit_; }
  // The share of the pairs whose distance has not been needed so far.
  [[nodiscard]] double skipped() const { return matrix_.skipped(); }

  // A minimum spanning tree of all points, shortest edge first.
  const Tree& tree();
  // The first of each set of points at distance zero, ascending.
  std::vector<uint32_t> distinct_points();

  using Subset = std::function<std::vector<uint32_t>(size_t index)>;
  using TakeTree = std::function<void(size_t index, Tree tree)>;
  // Passes the tree of subset(0) ... subset(count - 1) to `take`, from several threads.
  void for_each_tree(size_t count, const Subset& subset, const TakeTree& take);

 private:
  MatrixView points_;
  Metric metric_;
  Execution execution_;
  LazyMatrix matrix_;
  double unit_;
  std::optional<Neighbours> neighbours_;
  std::optional<Tree> tree_;
};

}  // namespace phdim
