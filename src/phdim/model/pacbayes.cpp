#include "phdim/model/pacbayes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "phdim/model/noise.hpp"
#include "phdim/model/of_outputs.hpp"

namespace phdim {
namespace {

constexpr double kCost = 0.1;  // of accuracy, or in a regression of loss

// Turns standard normal values into noise of size σ.
using Scale = std::function<void(Eigen::ArrayXf& noise, float sigma)>;

struct Trial {
  double log_sigma = 0;
  Estimate cost;

  // A network that overflows has a cost of NaN.
  [[nodiscard]] bool is_too_much() const { return !(cost.value < kCost); }
};

// The same draws serve at every σ, so that the cost is nearly a smooth function of it.
class NoisyModel {
 public:
  NoisyModel(Examination& examination, Scale scale)
      : examination_(examination),
        scale_(std::move(scale)),
        draws_(batches_of_draws(examination, 64)),
        classifies_(examination.model().classifies()) {}

  // From all draws, from an eighth of them, and from as many new ones in each later round.
  Trial exactly(double log_sigma) { return at(log_sigma, draws_.size(), 0); }
  Trial roughly(double log_sigma) { return at(log_sigma, draws_.size() / 8, 0); }
  Trial afresh(double log_sigma, size_t round) { return at(log_sigma, draws_.size(), round); }

 private:
  Trial at(double log_sigma, size_t draws, size_t round) {
    Eigen::ArrayXd costs(draws);
    Eigen::ArrayXd samples(draws);
    const std::string stage = fmt::format("noise of size {:.2g}", std::exp(log_sigma));
    parallel_for(draws, examination_.in_turn, stage, [&](size_t draw) {
      const Batch batch = draws_[draw];
      const Random stream = examination_.stream("pacbayes").split(round * draws_.size() + draw);
      Eigen::ArrayXf noise =
          standard_normals(examination_.trainable().size(), stream, examination_.execution);
      scale_(noise, static_cast<float>(std::exp(log_sigma)));
      if (!without_noise_.contains(batch.first)) without_noise_[batch.first] = badness(batch, {});
      costs[draw] = badness(batch, as_view(noise)) - without_noise_[batch.first];
      samples[draw] = static_cast<double>(batch.samples);
    });
    return {log_sigma, mean_of_draws(costs, samples)};
  }

  double badness(Batch batch, Model::View shift) {
    const BatchScore score = score_of(examination_.model(), batch, shift);
    return classifies_ ? score.error : score.loss;
  }

  Examination& examination_;
  Scale scale_;
  std::vector<Batch> draws_;
  bool classifies_;
  std::map<size_t, double> without_noise_;  // by a batch's first example
};

// Two trials, of which the first costs too little and the second too much.
struct Bracket {
  Trial low;
  Trial high;

  // Walks from `start` in steps that begin at `factor`, and double every second time.
  template <class Try>
  static Bracket around(double start, double factor, const Try& attempt) {
    constexpr double kFarthest = 12;  // in log σ
    Trial last = attempt(start);
    const bool descends = last.is_too_much();
    for (int step = 0; std::abs(last.log_sigma - start) < kFarthest; ++step) {
      const double length = std::ldexp(std::log(factor), step / 2);
      const Trial next = attempt(last.log_sigma + (descends ? -length : length));
      if (next.is_too_much() != descends)
        return descends ? Bracket{next, last} : Bracket{last, next};
      last = next;
    }
    throw NotApplicable(descends ? "even the least noise costs 0.1 of accuracy or loss"
                                 : "no noise costs 0.1 of accuracy or loss; is the model trained?");
  }

  // Halves it until its ends are within `factor`.
  template <class Try>
  void narrow(double factor, const Try& attempt) {
    while (high.log_sigma - low.log_sigma > std::log(factor)) {
      const Trial middle = attempt((low.log_sigma + high.log_sigma) / 2);
      Trial& replaced = middle.is_too_much() ? high : low;
      replaced = middle;
    }
  }

  [[nodiscard]] double slope() const {
    return (high.cost.value - low.cost.value) / (high.log_sigma - low.log_sigma);
  }

  // log σ on the line between the ends. Its error is that of the cost, over the cost's slope.
  [[nodiscard]] Estimate crossing() const {
    const double error = (low.cost.std_error.value_or(0) + high.cost.std_error.value_or(0)) / 2;
    return {low.log_sigma + (kCost - low.cost.value) / slope(), error / slope()};
  }
};

// New draws at the crossing, each round of which gives one more estimate along the same slope.
Estimate refined_crossing(NoisyModel& noisy, const Bracket& bracket, size_t fewest_rounds) {
  constexpr double kError = 0.05;  // of log σ
  Estimate mean = bracket.crossing();
  double sum = mean.value;
  double variances = std::pow(mean.std_error.value_or(0), 2);
  for (size_t round = 1; round < kMostRounds; ++round) {
    const bool is_enough = round >= fewest_rounds && mean.std_error <= kError;
    if (is_enough || !std::isfinite(mean.value)) break;
    const Trial trial = noisy.afresh(mean.value, round);
    sum += trial.log_sigma + (kCost - trial.cost.value) / bracket.slope();
    variances += std::pow(trial.cost.std_error.value_or(0) / bracket.slope(), 2);
    const auto estimates = static_cast<double>(round + 1);
    mean = {sum / estimates, std::sqrt(variances) / estimates};
  }
  return mean;
}

// A few draws find the neighbourhood of σ, so that all of them are mostly needed just twice.
Estimate search(Examination& examination, double guess, Scale scale) {
  constexpr double kStraight = 1.2;  // over such a factor the cost is straight enough
  NoisyModel noisy(examination, std::move(scale));
  const auto roughly = std::bind_front(&NoisyModel::roughly, &noisy);
  const auto exactly = std::bind_front(&NoisyModel::exactly, &noisy);
  Bracket rough = Bracket::around(std::log(guess), 4, roughly);
  rough.narrow(1.5, roughly);
  const double near = rough.crossing().value;
  Bracket exact =
      Bracket::around(std::isfinite(near) ? near : rough.low.log_sigma, kStraight, exactly);
  exact.narrow(1.01 * kStraight, exactly);
  return refined_crossing(noisy, exact, cheap_rounds(examination.weights));
}

Estimate log_plain_sigma(Examination& examination) {
  const auto weights = examination.trainable();
  const double typical = std::sqrt(dot(weights, weights) / static_cast<double>(weights.size()));
  return search(examination, typical / 2,
                [](Eigen::ArrayXf& noise, float sigma) { noise *= sigma; });
}

Estimate flatness(const Estimate& log_sigma) {
  const double value = std::exp(-2 * log_sigma.value);
  return {value, 2 * value * log_sigma.std_error.value_or(0)};
}

Estimate bound(Examination& examination, double squared_norm) {
  const Estimate& log_sigma = examination.once(log_plain_sigma);
  const double divergence = squared_norm * flatness(log_sigma).value / 4;
  return {divergence + std::log(training_samples(examination)) - log_sigma.value + 10,
          (2 * divergence + 1) * log_sigma.std_error.value_or(0)};
}

}  // namespace

Estimate pacbayes_flatness(Examination& examination) {
  return flatness(examination.once(log_plain_sigma));
}

Estimate pacbayes_orig(Examination& examination) {
  return bound(examination, dot(examination.trainable(), examination.trainable()));
}

Estimate pacbayes_init(Examination& examination) {
  const Eigen::ArrayXf change =
      examination.trainable() - as_array(examination.model().initial_trainable());
  return bound(examination, dot(change, change));
}

Estimate pacbayes_magnitude_flatness(Examination& examination) {
  constexpr float kLeastVariance = 1e-6F;
  const auto weights = examination.trainable();
  return flatness(search(examination, 0.5, [&](Eigen::ArrayXf& noise, float sigma) {
    noise *= ((sigma * weights).square() + kLeastVariance).sqrt();
  }));
}

}  // namespace phdim
