#include <algorithm>
#include <array>
#include <boost/math/special_functions/digamma.hpp>
#include <numeric>

#include "phdim/audit/statistics/cmi.hpp"
#include "phdim/audit/statistics/cmi_kernel.hpp"
#include "phdim/audit/statistics/ranks.hpp"

namespace phdim {
namespace {

constexpr size_t kFewestForNeighbours = 20;
constexpr size_t kDonors = 5;  // the neighbours among which a run's value is exchanged

using ShortRanks = std::vector<int16_t>;

// Ties are broken at random.
ShortRanks distinct_ranks(const std::vector<double>& values, size_t length, Random& stream) {
  Rows order = stream.permutation(values.size());
  std::ranges::stable_sort(order, {}, [&](uint32_t run) { return values[run]; });
  ShortRanks ranks(length);
  for (size_t place = 0; place < order.size(); ++place)
    ranks[order[place]] = static_cast<int16_t>(place);
  return ranks;
}

// x is the measure, y the gap, and z the hyperparameters. Only x is permuted.
class Neighbourhoods {
 public:
  Neighbourhoods(const Sample& sample, const Rows& chosen, Random& stream)
      : count_(chosen.size()),
        length_(round_up(count_, kCmiPadding)),
        k_(std::max<size_t>(count_ / 10, 3)),
        z_(count_ * length_, kFar) {
    // The estimator needs a k-th neighbour, so z_ has ties broken. Donors go by the true levels.
    std::vector<int> widest_z(z_.size());
    std::vector<int> total_z(z_.size());
    for (size_t run = 0; run < count_; ++run) std::fill_n(&z_[run * length_], count_, 0);
    for (const Factor* factor : sample.varying()) {
      const Rows codes = pick(factor->codes, pick(sample.rows, chosen));
      const std::vector<double> levels(codes.begin(), codes.end());
      const Eigen::ArrayXd ranks = Ranking(levels).centred_ranks();
      const ShortRanks untied = distinct_ranks(levels, length_, stream);
      for (uint32_t run = 0; run < count_; ++run) {
        for (uint32_t other = 0; other < count_;
             ++other) {  // different texts are as far apart as can be
          const auto distance =
              static_cast<int16_t>(factor->values.empty() && codes[run] != codes[other]
                                       ? static_cast<double>(count_)
                                       : std::abs(ranks[run] - ranks[other]));
          const size_t at = run * length_ + other;
          z_[at] = std::max(z_[at], static_cast<int16_t>(std::abs(untied[run] - untied[other])));
          widest_z[at] = std::max<int>(widest_z[at], distance);
          total_z[at] += distance;
        }
      }
    }
    yz_ = z_;
    const ShortRanks y = distinct_ranks(pick(sample.gap, chosen), length_, stream);
    for (size_t at = 0; at < yz_.size(); ++at)
      yz_[at] = std::max(z_[at], static_cast<int16_t>(std::abs(y[at / length_] - y[at % length_])));
    for (size_t n = 0; n <= count_; ++n)
      digamma_.push_back(boost::math::digamma(static_cast<double>(std::max<size_t>(n, 1))));
    for (size_t run = 0; run < count_; ++run) {
      tabulate_fixed_terms(run);
      const Rows tie_breaks = stream.permutation(count_);
      Rows others = first_rows(count_);
      std::ranges::partial_sort(others, others.begin() + kDonors, {}, [&](uint32_t other) {
        return std::tuple(widest_z[run * length_ + other], total_z[run * length_ + other],
                          tie_breaks[other]);
      });
      std::copy_n(others.begin(), kDonors, donors_.emplace_back().begin());
    }
  }

  [[nodiscard]] size_t length() const { return length_; }

  // ψ(k) + mean of ψ(n_z) − ψ(n_xz) − ψ(n_yz). `radii` holds guesses, and is updated.
  double cmi(const ShortRanks& x, ShortRanks& radii) const {
    double sum = 0;
    for (size_t run = 0; run < count_; ++run) {
      const Ball ball = ball_of(
          {x.data(), x[run], &yz_[run * length_], &z_[run * length_], length_}, k_, radii[run]);
      radii[run] = static_cast<int16_t>((3 * radii[run] + ball.radius + 2) / 4);
      sum += fixed_terms_[run * (count_ + 1) + ball.radius] - digamma_[ball.in_xz];
    }
    return digamma_[k_] + sum / static_cast<double>(count_);
  }

  // Each run takes the value of a near neighbour in z, if possible of one not yet taken.
  [[nodiscard]] ShortRanks permute_locally(const ShortRanks& x, Random& stream) const {
    ShortRanks permuted(length_);
    std::vector<uint8_t> taken(count_);
    for (const uint32_t run : stream.permutation(count_)) {
      std::array<uint32_t, kDonors> free = donors_[run];
      size_t free_count = 0;
      for (const uint32_t donor : donors_[run]) {
        free[free_count] = donor;
        free_count += 1 - taken[donor];
      }
      const uint32_t donor =
          free_count > 0 ? free[stream.below(free_count)] : donors_[run][stream.below(kDonors)];
      taken[donor] = 1;
      permuted[run] = x[donor];
    }
    return permuted;
  }

 private:
  // ψ(n_z) − ψ(n_yz) for each radius.
  void tabulate_fixed_terms(size_t run) {
    const auto nearer_than = [&](const ShortRanks& distances) {
      std::vector<size_t> counts(count_ + 2);
      for (size_t other = 0; other < count_; ++other)
        ++counts[distances[run * length_ + other] + 1];
      std::partial_sum(counts.begin(), counts.end(), counts.begin());
      return counts;
    };
    const std::vector<size_t> in_z = nearer_than(z_);
    const std::vector<size_t> in_yz = nearer_than(yz_);
    for (size_t radius = 0; radius <= count_; ++radius)
      fixed_terms_.push_back(digamma_[in_z[radius]] - digamma_[in_yz[radius]]);
  }

  size_t count_;
  size_t length_;
  size_t k_;
  ShortRanks z_;  // distances, [run][other]
  ShortRanks yz_;
  std::vector<double> digamma_;
  std::vector<double> fixed_terms_;
  std::vector<std::array<uint32_t, kDonors>> donors_;
};

}  // namespace

Finding neighbour_cmi(const Sample& sample, const Permutations& permutations) {
  const auto obstacle =
      sample.size() < kFewestForNeighbours ? Remark::kTooFewRuns : sample.obstacle();
  if (obstacle) return sample.undefined({"cmi"}, *obstacle).front();
  Random stream = permutations.stream().split("neighbours");
  const Rows chosen = stream.subset(sample.size(), std::min(sample.size(), kMostCmiRuns));
  const Neighbourhoods neighbourhoods(sample, chosen, stream);
  const ShortRanks x =
      distinct_ranks(pick(sample.measure, chosen), neighbourhoods.length(), stream);
  ShortRanks radii(chosen.size());
  Finding finding{.statistic = "cmi",
                  .value = neighbourhoods.cmi(x, radii),
                  .n = chosen.size(),
                  .approximate = true};
  if (chosen.size() < sample.size()) finding.remark = Remark::kOnSubset;
  const Shuffler shuffler = [&, radii](Random& draws) mutable {
    return neighbourhoods.cmi(neighbourhoods.permute_locally(x, draws), radii);
  };
  compare_with_null(finding, Tail::kUpper, permutations.null(shuffler));
  return finding;
}

}  // namespace phdim
