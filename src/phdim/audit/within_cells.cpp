#include "phdim/audit/within_cells.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/audit/cell_ranks.hpp"
#include "phdim/audit/kendall.hpp"

namespace phdim {
namespace {

using Eigen::ArrayXd;

// A seed that recurs may raise both values in every cell, through a shared initialisation. That
// is no link between them, so each seed's mean rank is subtracted.
class SeedMeans {
 public:
  SeedMeans(const Sample& sample, const CellRanks& ranks) {
    if (!sample.runs.seeds_recur) return;
    const Partition seeds = Partition::by(sample.runs.replicates, pick(sample.rows, ranks.runs));
    seed_of_ = seeds.of;
    for (const Rows& seed : seeds.parts)
      shares_.push_back(seed.size() > 1 ? 1 / static_cast<double>(seed.size()) : 0);
    means_.resize(shares_.size());
  }

  void subtract(const ArrayXd& ranks, ArrayXd& left) {
    left = ranks;
    std::ranges::fill(means_, 0);
    for (size_t run = 0; run < seed_of_.size(); ++run) means_[seed_of_[run]] += ranks.data()[run];
    for (size_t seed = 0; seed < means_.size(); ++seed) means_[seed] *= shares_[seed];
    for (size_t run = 0; run < seed_of_.size(); ++run) left.data()[run] -= means_[seed_of_[run]];
  }

  // The degrees of freedom that this takes.
  [[nodiscard]] double count() const {
    return std::max(0.0, static_cast<double>(std::ranges::count_if(
                             shares_, [](double share) { return share > 0; })) -
                             1);
  }

 private:
  std::vector<uint32_t> seed_of_;
  std::vector<double> shares_;
  std::vector<double> means_;
};

bool is_zero(const ArrayXd& ranks) { return ranks.square().sum() < 1e-12; }

// Kendall's τ over the pairs of runs that share a cell.
class PairsInCells {
 public:
  PairsInCells(const CellRanks& ranks, const ArrayXd& measure)
      : ranks_(ranks), measure_(coarse(measure)) {
    for (size_t cell = 0; cell < ranks.cells(); ++cell) {
      if (ranks.size_of(cell) > kSmallCell) large_.push_back(ranking_in(cell, measure_));
    }
    measure_pairs_ = count(measure_).untied;
  }

  [[nodiscard]] double tau(const ArrayXd& gap) const {
    const Counts counts = count(coarse(gap));
    return counts.untied * measure_pairs_ > 0
               ? counts.concordance / std::sqrt(counts.untied * measure_pairs_)
               : 0;
  }

 private:
  static constexpr size_t kSmallCell = 200;  // up to here, trying all pairs beats sorting
  struct Counts {
    double concordance = 0;
    double untied = 0;
  };

  // Whole numbers, so that values which differ only by rounding tie.
  [[nodiscard]] Eigen::ArrayXi coarse(const ArrayXd& values) const {
    const auto size = static_cast<double>(values.size());
    return ((values + size) * (0x1p29 / size) + 0.37).cast<int>();
  }

  [[nodiscard]] Ranking ranking_in(size_t cell, const Eigen::ArrayXi& values) const {
    return Ranking(
        span_of(values.segment(ranks_.starts[cell], ranks_.size_of(cell)).cast<double>()));
  }

  [[nodiscard]] Counts count(const Eigen::ArrayXi& gap) const {
    Counts counts;
    const auto sign = [](int first, int second) {
      return static_cast<int>(first > second) - static_cast<int>(first < second);
    };
    auto large = large_.begin();
    for (size_t cell = 0; cell < ranks_.cells(); ++cell) {
      const size_t size = ranks_.size_of(cell);
      if (size > kSmallCell) {
        const Ranking second = ranking_in(cell, gap);
        counts.concordance +=
            PairCounter(*large, second.distinct).concordance(pick(second.levels, large->order));
        counts.untied += untied_pairs(second);
        ++large;
        continue;
      }
      const int* x = measure_.data() + ranks_.starts[cell];
      const int* y = gap.data() + ranks_.starts[cell];
      int concordance = 0;
      int untied = 0;
      for (size_t first = 1; first < size; ++first) {
        for (size_t second = 0; second < first; ++second) {
          concordance += sign(x[first], x[second]) * sign(y[first], y[second]);
          untied += y[first] != y[second] ? 1 : 0;
        }
      }
      counts = {counts.concordance + concordance, counts.untied + untied};
    }
    return counts;
  }

  const CellRanks& ranks_;
  Eigen::ArrayXi measure_;
  std::vector<Ranking> large_;
  double measure_pairs_ = 0;
};

void set_fisher_interval(Finding& finding, double value, double freedom) {
  const double margin = freedom > 2 ? 1.96 * std::sqrt(kFisherVariance / (freedom - 2)) : 40;
  const double z = std::atanh(std::clamp(value, -0.999, 0.999));
  finding.low = std::min(value, std::tanh(z - margin));
  finding.high = std::max(value, std::tanh(z + margin));
}

}  // namespace

Findings within_cell_tests(const Sample& sample, const Permutations& permutations) {
  const std::vector<std::string> names{"partial_spearman", "partial_kendall"};
  if (const std::string obstacle = sample.obstacle(); !obstacle.empty())
    return sample.undefined(names, obstacle);
  const CellRanks ranks(sample);
  if (is_zero(ranks.measure)) return sample.undefined(names, std::string(kConstantWithinCells));
  if (is_zero(ranks.gap))
    return sample.undefined(names, "the gap is constant within each configuration");
  SeedMeans seed_means(sample, ranks);
  ArrayXd measure;
  ArrayXd gap;
  seed_means.subtract(ranks.measure, measure);
  seed_means.subtract(ranks.gap, gap);
  if (is_zero(measure) || is_zero(gap))
    return sample.undefined(names,
                            std::string("within configurations, the seed alone orders the ") +
                                (is_zero(gap) ? "gap" : "measure"));

  const auto test = [&](const std::string& name,
                        const std::function<double(const ArrayXd&)>& statistic) {
    Finding finding{name, statistic(gap), ranks.runs.size()};
    test_by_permutation(finding, Tail::kBoth, permutations,
                        [&, seed_means, shuffled = ranks.gap, left = gap](Random& stream) mutable {
                          ranks.shuffle_within_cells(shuffled.data(), stream);
                          seed_means.subtract(shuffled, left);
                          return statistic(left);
                        });
    return finding;
  };
  const Eigen::VectorXd direction = measure.matrix().normalized();
  const auto rho = [&](const ArrayXd& left) {
    const double length = left.matrix().norm();
    return length < 1e-6 ? 0 : std::clamp(direction.dot(left.matrix()) / length, -1.0, 1.0);
  };
  const PairsInCells pairs(ranks, measure);
  Findings findings{test(names[0], rho),
                    test(names[1], [&](const ArrayXd& left) { return pairs.tau(left); })};
  set_fisher_interval(findings[0], rho(gap),
                      static_cast<double>(ranks.runs.size() - ranks.cells()) - seed_means.count());
  return findings;
}

}  // namespace phdim
