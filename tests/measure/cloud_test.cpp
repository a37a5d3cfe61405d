#include "phdim/measure/cloud.hpp"

#include <rapidcheck.h>

#include <cmath>

#include "phdim/core/random.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

template <class T>
MatrixView uniform_points(size_t count, size_t columns, Random stream, double offset = 0) {
  std::vector<T> values(count * columns);
  for (T& value : values) value = static_cast<T>(offset + stream.uniform());
  return MatrixView::owning(std::move(values), columns);
}

double reference_distance(const MatrixView& points, Metric metric, size_t first, size_t second) {
  double sum = 0;
  for (size_t column = 0; column < points.columns; ++column) {
    const double difference = std::abs(points.at(first, column) - points.at(second, column));
    sum += metric == Metric::kEuclidean ? difference * difference : difference;
  }
  return metric == Metric::kEuclidean ? std::sqrt(sum) : sum;
}

std::vector<double> lengths_by_prim(const DistanceMatrix& matrix, std::vector<uint32_t> points) {
  std::vector<float> nearest(matrix.size(), INFINITY);
  std::vector<double> lengths;
  while (points.size() > 1) {
    const uint32_t joined = points.back();
    points.pop_back();
    for (const uint32_t point : points)
      nearest[point] = std::min(nearest[point], matrix.entry(point, joined));
    std::swap(*std::ranges::min_element(points, {}, [&](uint32_t at) { return nearest[at]; }),
              points.back());
    lengths.push_back(nearest[points.back()] * matrix.unit());
  }
  std::ranges::sort(lengths);
  return lengths;
}

// Whether the trees of the whole cloud and of some subsets are those of brute force.
bool trees_are_exact(Cloud& cloud, Random stream) {
  const size_t count = cloud.size();
  const std::vector<std::vector<uint32_t>> subsets{
      stream.subset(count, count), stream.subset(count, 1 + count / 2),
      stream.subset(count, 1 + count / 5), stream.subset(count, 1 + count / 20)};
  std::vector<std::vector<double>> found(subsets.size());
  cloud.for_each_tree(
      subsets.size(), [&](size_t index) { return subsets[index]; },
      [&](size_t index, const Tree& tree) {
        for (const Edge& edge : tree) found[index].push_back(edge.length);
        std::ranges::sort(found[index]);
      });
  for (size_t index = 0; index < subsets.size(); ++index) {
    if (found[index] != lengths_by_prim(cloud.matrix(), subsets[index])) return false;
  }
  return true;
}

// A random share of the columns is constant, and too large to be scaled with the rest.
template <class T>
MatrixView with_constant_columns(size_t count, size_t columns, double share) {
  Random stream(columns);
  std::vector<T> values(count * columns, std::numeric_limits<T>::max());
  for (size_t column = 0; column < columns; ++column) {
    if (stream.uniform() < share) continue;
    for (size_t row = 0; row < count; ++row)
      values[row * columns + column] = static_cast<T>(stream.uniform());
  }
  return MatrixView::owning(std::move(values), columns);
}

TEST(Distances, AgreeWithFloat64OnEveryInstructionSet) {
  on_every_instruction_set([] {
    for (const auto& [count, columns] :
         {std::pair{2, 1}, {5, 3}, {33, 127}, {67, 129}, {9, 513}, {130, 17}, {6, 20'011}}) {
      for (const MatrixView& points : {uniform_points<float>(count, columns, Random(1), 100),
                                       uniform_points<double>(count, columns, Random(2), 1e6),
                                       with_constant_columns<float>(count, columns, 0.1),
                                       with_constant_columns<float>(count, columns, 0.95),
                                       with_constant_columns<double>(count, columns, 0.5)}) {
        for (const Metric metric : {Metric::kEuclidean, Metric::kManhattan}) {
          Cloud cloud(points, metric);
          for (size_t first = 0; first < points.rows; ++first) {
            for (size_t second = 0; second < first; ++second) {
              const double truth = reference_distance(points, metric, first, second);
              ASSERT_NEAR(cloud.matrix().entry(first, second) * cloud.unit(), truth, 1e-5 * truth);
            }
          }
        }
      }
    }
  });
}

TEST(SpanningTrees, EqualBruteForceWithTiesRepeatsAndClusters) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    Random stream(seed);
    const size_t count = 2 + stream.below(800);
    const size_t columns = 1 + stream.below(6);
    const size_t levels = size_t{2} << stream.below(12);
    const size_t clusters = 1 + stream.below(12);
    const size_t stay =
        size_t{1} << stream.below(8);  // points in a row, on average, in one cluster
    size_t cluster = 0;
    std::vector<float> values;
    for (size_t point = 0; point < count; ++point) {
      if (stream.below(stay) == 0) cluster = stream.below(clusters);
      for (size_t column = 0; column < columns; ++column)
        values.push_back(static_cast<float>(100 * levels * (cluster * (column + 3) % 13) +
                                            stream.below(levels)));
    }
    const MatrixView points = MatrixView::owning(std::move(values), columns);
    Cloud cloud(points, stream.below(2) == 0 ? Metric::kEuclidean : Metric::kManhattan);
    RC_ASSERT(trees_are_exact(cloud, stream));
  }));
}

// Wide enough for lower bounds to be used. Each step sets out from the iterate that a rule names.
constexpr size_t kSteps = 1100;
constexpr size_t kWidth = 2048;
MatrixView walk(uint64_t seed, const std::function<size_t(size_t, Random&)>& continues_from) {
  Random stream(seed);
  std::vector<float> values(kSteps * kWidth);
  for (size_t step = 1; step < kSteps; ++step) {
    const size_t from = continues_from(step, stream);
    for (size_t column = 0; column < kWidth; ++column)
      values[step * kWidth + column] =
          values[from * kWidth + column] + static_cast<float>(stream.uniform() - 0.5);
  }
  return MatrixView::owning(std::move(values), kWidth);
}

TEST(LowerBounds, SkipMostPairsOfAWalk) {
  const MatrixView points = walk(1, [](size_t step, Random&) { return step - 1; });
  Cloud cloud(points, Metric::kEuclidean);
  cloud.tree();
  EXPECT_GT(cloud.skipped(), 0.5);
  EXPECT_TRUE(trees_are_exact(cloud, Random(1)));
}

TEST(LowerBounds, KeepTreesExactOnCloudsMadeToDefeatThem) {
  using Rule = std::function<size_t(size_t, Random&)>;
  const std::vector<Rule> rules{
      [](size_t step, Random& stream) {
        return stream.below(90) == 0 ? stream.below(step) : step - 1;
      },
      [](size_t step, Random&) { return step > 900 ? 2 * (kSteps - step) : step - 1; },  // returns
      [](size_t step, Random&) {
        return step % 97 == 0 ? 0 : step % 97 == 1 && step > 1 ? step - 2 : step - 1;
      },
      [](size_t step, Random&) { return step < 2 ? 0 : step - 2; },  // two walks, interleaved
  };
  for (size_t rule = 0; rule < rules.size(); ++rule) {
    const MatrixView points = walk(rule, rules[rule]);
    Cloud cloud(points, rule % 2 == 0 ? Metric::kEuclidean : Metric::kManhattan);
    EXPECT_TRUE(trees_are_exact(cloud, Random(rule))) << "rule " << rule;
  }
}

}  // namespace
}  // namespace phdim
