#include "phdim/audit/statistics/within_cells.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/statistics/cell_residuals.hpp"
#include "phdim/audit/statistics/correlation.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXf;
using Pairs = std::vector<std::pair<uint32_t, uint32_t>>;

constexpr double kTie = 1e-6;               // residual ranks closer than this are equal
constexpr double kTiedCorrelations = 1e-5;  // of a correlation in float32

// The pairs of runs that share a cell. In a large cell, each run has 16 partners.
Pairs pairs_in(const CellLayout& layout) {
  constexpr size_t kFollowers = 8;
  Pairs pairs;
  for (size_t cell = 0; cell < layout.cells(); ++cell) {
    const size_t size = layout.size_of(cell);
    const bool is_large = size > 2 * kFollowers + 1;
    for (size_t first = 0; first < size; ++first) {
      for (size_t second = first + 1; second < (is_large ? first + 1 + kFollowers : size); ++second)
        pairs.emplace_back(layout.starts[cell] + first, layout.starts[cell] + second % size);
    }
  }
  return pairs;
}

// Variables as unit vectors, one a column. ρ is the product of two variables' residuals, and τ that
// of their signs over the pairs, so one matrix product tests every measure on many permutations.
struct Directions {
  MatrixXf residuals;
  MatrixXf signs;

  Directions(size_t runs, size_t pairs, size_t columns)
      : residuals(MatrixXf::Zero(runs, columns)), signs(MatrixXf::Zero(pairs, columns)) {}

  void set(Index column, const ArrayXd& values, const Pairs& pairs) {
    const double norm = values.matrix().norm();
    residuals.col(column) = (values * (norm > kTie ? 1 / norm : 0)).cast<float>();
    float* sign = signs.col(column).data();
    for (size_t pair = 0; pair < pairs.size(); ++pair) {
      const double difference = values[pairs[pair].first] - values[pairs[pair].second];
      sign[pair] = static_cast<float>(static_cast<int>(difference > kTie) -
                                      static_cast<int>(difference < -kTie));
    }
    signs.col(column).normalize();
  }
};

// One permutation a row, and one measure a column.
struct Nulls {
  MatrixXf rho;
  MatrixXf tau;
};

Nulls draw_nulls(const CellResiduals& residuals, const ArrayXd& gap, const Pairs& pairs,
                 const Directions& measures, const Permutations& permutations) {
  constexpr size_t kBlockValues = 1 << 20;
  const size_t block = std::clamp<size_t>(kBlockValues / pairs.size(), 4, 64);
  const auto count = static_cast<Index>(permutations.count());
  Nulls nulls{MatrixXf(count, measures.signs.cols()), MatrixXf(count, measures.signs.cols())};
  permutations.for_each_piece(
      permutations.stream().split("within cells"), [&](Random stream, size_t first, size_t end) {
        Directions gaps(gap.size(), pairs.size(), block);
        ArrayXd shuffled = gap;
        ArrayXd left;
        for (; first < end; first += block) {
          const auto size = static_cast<Index>(std::min(block, end - first));
          for (Index column = 0; column < size; ++column) {
            residuals.layout().shuffle_within_cells(shuffled.data(), stream);
            left = shuffled;
            residuals.remove_seeds(left);
            gaps.set(column, left, pairs);
          }
          const auto row = static_cast<Index>(first);
          nulls.rho.middleRows(row, size) =
              gaps.residuals.leftCols(size).transpose() * measures.residuals;
          nulls.tau.middleRows(row, size) = gaps.signs.leftCols(size).transpose() * measures.signs;
        }
      });
  return nulls;
}

double cosine(const ArrayXd& first, const ArrayXd& second) {
  return std::clamp(first.matrix().normalized().dot(second.matrix().normalized()), -1.0, 1.0);
}

// Fisher's z of a rank correlation has a variance of about 1.06 / (freedom − 2), and of a strong
// one (1 + ρ²/2) / (freedom − 2). Where noise is unequal, few cells carry the weight, and the
// null's own variance tells of less freedom.
double fisher_error(double rho, double freedom, const Eigen::VectorXf& null) {
  constexpr Index kFewestToTell = 99;
  if (null.size() >= kFewestToTell)
    freedom = std::min<double>(freedom, 1 / null.array().square().mean());
  return freedom > 2 ? std::sqrt(std::max(1.06, 1 + rho * rho / 2) / (freedom - 2)) : HUGE_VAL;
}

std::optional<Finding> link_between_seeds(const Partition& seeds, const ArrayXd& measure,
                                          const ArrayXd& gap, const Permutations& permutations) {
  constexpr size_t kFewestSeeds = 4;
  if (seeds.parts.size() < kFewestSeeds) return std::nullopt;
  const auto ranked_means = [&](const ArrayXd& values) {
    std::vector<double> means;
    means.reserve(seeds.parts.size());
    for (const Rows& runs : seeds.parts) means.push_back(values(runs).mean());
    return Ranking(means);
  };
  Finding finding =
      spearman_test("seed_spearman", ranked_means(measure), ranked_means(gap), permutations);
  if (!finding.value) return std::nullopt;
  finding.remark = Remark::kOverSeeds;
  finding.count = seeds.parts.size();
  return finding;
}

void test(Finding& finding, double value, size_t runs, const Eigen::VectorXf& null) {
  finding.value = std::clamp(value, -1.0, 1.0);
  finding.n = runs;
  compare_with_null(finding, Tail::kBoth, {null.begin(), null.end()}, kTiedCorrelations);
}

// One variable's residuals, or why it has none.
struct Side {
  ArrayXd with_seeds;
  ArrayXd left;
  std::optional<Remark> obstacle;

  Side(const CellResiduals& residuals, const std::vector<double>& values, Remark if_constant,
       Remark if_explained) {
    const ArrayXd arranged = residuals.layout().arrange(values);
    left = ArrayXd::Zero(arranged.size());
    if (residuals.layout().centred(arranged).isZero(0)) {
      obstacle = if_constant;
      return;
    }
    if (const auto ranks = residuals.ranked(arranged)) {
      with_seeds = *ranks;
      left = *ranks;
      residuals.remove_seeds(left);
    }
    if (left.matrix().norm() < kTie) obstacle = if_explained;
  }
};

}  // namespace

std::vector<Link> links_within_cells(std::span<const HeldFixed* const> measures,
                                     const Permutations& permutations) {
  const Sample& first = measures.front()->sample;
  const CellResiduals residuals(*measures.front());
  const size_t runs = residuals.layout().runs.size();
  const Pairs pairs = pairs_in(residuals.layout());
  const Side gap(residuals, first.gap, Remark::kGapConstantWithinCells, Remark::kNothingLeftOfGap);
  Directions of_gap(runs, pairs.size(), 1);
  of_gap.set(0, gap.left, pairs);
  std::vector<Side> sides;
  Directions of_measures(runs, pairs.size(), measures.size());
  for (const HeldFixed* measure : measures) {
    sides.emplace_back(residuals, measure->sample.measure, Remark::kMeasureConstantWithinCells,
                       Remark::kNothingLeftOfMeasure);
    of_measures.set(std::ssize(sides) - 1, sides.back().left, pairs);
  }
  const bool testable = !gap.obstacle && residuals.freedom() >= 2;
  Nulls nulls =
      testable ? draw_nulls(residuals, gap.left, pairs, of_measures, permutations) : Nulls();
  // The baselines' slopes are estimates, and may differ between cells. In simulation that lifts the
  // level to 7%, which a null this much wider makes up for.
  constexpr float kForBaselines = 1.05F;
  if (!measures.front()->baselines.empty()) {
    nulls.rho *= kForBaselines;
    nulls.tau *= kForBaselines;
  }

  std::vector<Link> links;
  for (Index index = 0; index < std::ssize(sides); ++index) {
    const Side& measure = sides[index];
    Link& link = links.emplace_back();
    double error = fisher_error(0, residuals.freedom(), {});
    if (testable && !measure.obstacle) {
      test(link.rho, cosine(measure.left, gap.left), runs, nulls.rho.col(index));
      test(link.tau, of_gap.signs.col(0).dot(of_measures.signs.col(index)), runs,
           nulls.tau.col(index));
      error = fisher_error(link.rho.value.value_or(0), residuals.freedom(), nulls.rho.col(index));
      set_fisher_interval(link.rho, error);
    } else if (measure.obstacle == Remark::kMeasureConstantWithinCells && runs > 0) {
      link = Link::undefined(first, Remark::kMeasureConstantWithinCells);
    } else if (residuals.freedom() < 2) {
      link = Link::undefined(first, Remark::kTooFewRuns);
    } else {
      link = Link::undefined(first, gap.obstacle.value_or(Remark::kNothingLeftOfMeasure));
    }
    if (residuals.seeds().empty() || gap.with_seeds.size() == 0 || measure.with_seeds.size() == 0)
      continue;
    Finding& with_seeds = link.rho_with_seeds.emplace(
        Finding{"partial_spearman_with_seeds", cosine(measure.with_seeds, gap.with_seeds), runs});
    set_fisher_interval(with_seeds, error);
    link.between_seeds = link_between_seeds(residuals.seeds().front(), measure.with_seeds,
                                            gap.with_seeds, permutations);
  }
  return links;
}

}  // namespace phdim
