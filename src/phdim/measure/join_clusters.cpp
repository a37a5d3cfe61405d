#include "phdim/measure/join_clusters.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

namespace phdim {
namespace {

using Points = std::span<const uint32_t>;

// The pairs of a cluster in the tree with a block of other points. They are read only once nothing
// shorter than `least` is known, which along a trajectory is never for most.
struct Unread {
  float least;
  uint32_t block;
  Points cluster;

  bool operator<(const Unread& other) const { return least > other.least; }
};

// Each pair is read from the row of its later point, where the triangle stores it.
void read_pairs(const DistanceMatrix& matrix, Points inside, Points outside,
                std::span<Neighbour> nearest) {
  for (const uint32_t inner : inside) {
    const float* row = matrix.row(inner);
    for (const uint32_t outer : outside) {
      if (outer > inner) break;
      if (row[outer] < nearest[outer].length) nearest[outer] = {row[outer], inner};
    }
  }
  for (const uint32_t outer : outside) {
    const float* row = matrix.row(outer);
    Neighbour best = nearest[outer];
    for (const uint32_t inner : Points(inside.begin(), std::ranges::lower_bound(inside, outer))) {
      if (row[inner] < best.length) [[unlikely]]
        best = {row[inner], inner};
    }
    nearest[outer] = best;
  }
}

float least_between(const Neighbours& neighbours, Points blocks, size_t block) {
  float least = INFINITY;
  for (const uint32_t own : blocks) least = std::min(least, neighbours.least_between(own, block));
  return least;
}

}  // namespace

void join_clusters(const DistanceMatrix& matrix, const Neighbours& neighbours, Points points,
                   Points labels, Tree& tree) {
  std::vector<std::vector<uint32_t>> clusters(labels.size());
  std::vector<std::vector<uint32_t>> outside(neighbours.blocks());
  for (const uint32_t point : points) {
    clusters[labels[point]].push_back(point);
    outside[point / Neighbours::kBlock].push_back(point);
  }
  std::vector<Neighbour> nearest(matrix.size(), {INFINITY, 0});  // in the tree, for points outside
  std::priority_queue<Unread> unread;

  for (uint32_t next = points.front(); tree.size() + 1 < points.size();) {
    const Points cluster = clusters[labels[next]];
    std::vector<uint32_t> blocks;
    for (const uint32_t point : cluster) {
      if (!blocks.empty() && blocks.back() == point / Neighbours::kBlock) continue;
      std::erase_if(outside[blocks.emplace_back(point / Neighbours::kBlock)],
                    [&](uint32_t other) { return labels[other] == labels[next]; });
    }
    float shortest = INFINITY;
    const auto look_at = [&](Points others) {
      for (const uint32_t point : others) {
        if (nearest[point].length >= shortest) continue;
        shortest = nearest[point].length;
        next = point;
      }
    };
    for (uint32_t block = 0; block < outside.size(); ++block) {
      if (outside[block].empty()) continue;
      const float least = least_between(neighbours, blocks, block);
      // What is nearer than the last edge is likely needed, and is read faster in this order.
      if (!tree.empty() && least < tree.back().length) {
        read_pairs(matrix, cluster, outside[block], nearest);
      } else {
        unread.push({least, block, cluster});
      }
      look_at(outside[block]);
    }
    for (; !unread.empty() && unread.top().least < shortest; unread.pop()) {
      read_pairs(matrix, unread.top().cluster, outside[unread.top().block], nearest);
      look_at(outside[unread.top().block]);
    }
    tree.push_back({nearest[next].point, next, shortest});
  }
}

}  // namespace phdim
