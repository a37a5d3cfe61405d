// Borůvka's algorithm runs on the neighbour lists for as long as they prove each edge minimal.
// Prim's algorithm on the full matrix then joins what is left, such as far-apart clusters.
#include "phdim/measure/spanning_tree.hpp"

#include <cmath>

#include "phdim/measure/components.hpp"
#include "phdim/measure/join_clusters.hpp"

namespace phdim {
namespace {

constexpr uint32_t kAbsent = UINT32_MAX;

class Forest {
 public:
  Forest(const DistanceMatrix& matrix, const Neighbours& neighbours,
         std::span<const uint32_t> points)
      : matrix_(matrix),
        neighbours_(neighbours),
        points_(points),
        components_(matrix.size()),
        label_(matrix.size(), kAbsent),
        cursor_(matrix.size()),
        exits_(matrix.size()),
        roots_(points.begin(), points.end()) {
    for (const uint32_t point : points) label_[point] = point;
    tree_.reserve(points.size());
  }

  Tree grow() {
    while (roots_.size() > 1 && join_by_lists()) {
    }
    if (roots_.size() > 1) join_clusters(matrix_, neighbours_, points_, label_, tree_);
    return std::move(tree_);
  }

 private:
  // The shortest listed edge out of a component, and a floor under all of its unlisted ones.
  struct Exit {
    float length = INFINITY;
    float floor = INFINITY;
    uint32_t from = 0;
    uint32_t to = 0;
  };

  // One round. Returns false when it joined too few components to be worth another.
  bool join_by_lists() {
    for (const uint32_t root : roots_) exits_[root] = {};
    for (const uint32_t point : points_) {
      const uint32_t own = label_[point];
      const std::span<const Neighbour> list = neighbours_.of(point);
      size_t at = cursor_[point];
      while (at < list.size() &&
             (label_[list[at].point] == own || label_[list[at].point] == kAbsent))
        ++at;
      cursor_[point] = static_cast<uint8_t>(at);
      Exit& exit = exits_[own];
      if (at == list.size()) {
        exit.floor = std::min(exit.floor, list.back().length);
      } else if (list[at].length < exit.length) {
        exit = {list[at].length, exit.floor, point, list[at].point};
      }
    }
    // Each component names one edge, so a cycle among them has equal lengths and any may be
    // dropped.
    for (const uint32_t root : roots_) {
      const Exit& exit = exits_[root];
      if (exit.length <= exit.floor && components_.join(exit.from, exit.to))
        tree_.push_back({exit.from, exit.to, exit.length});
    }
    const size_t before = roots_.size();
    for (const uint32_t root : roots_) exits_[root].to = components_.root(root);
    for (const uint32_t point : points_) label_[point] = exits_[label_[point]].to;
    std::erase_if(roots_, [&](uint32_t root) { return label_[root] != root; });
    return 8 * (before - roots_.size()) > before;
  }

  const DistanceMatrix& matrix_;
  const Neighbours& neighbours_;
  std::span<const uint32_t> points_;
  Components components_;
  std::vector<uint32_t> label_;  // each point's component, as of the last round
  std::vector<uint8_t> cursor_;  // how far its list holds only absent points and its own component
  std::vector<Exit> exits_;
  std::vector<uint32_t> roots_;
  Tree tree_;
};

}  // namespace

Tree spanning_tree(const DistanceMatrix& matrix, const Neighbours& neighbours,
                   std::span<const uint32_t> points) {
  return Forest(matrix, neighbours, points).grow();
}

}  // namespace phdim
