#include "phdim/model/noise.hpp"

#include <array>
#include <boost/math/distributions/normal.hpp>

#include "phdim/model/prediction.hpp"

namespace phdim {

namespace {

constexpr int kBits = 16;  // that one normal value takes

// The middles of 2¹⁶ equally likely stretches of the normal distribution. They reach ±4.3, and
// their variance is 0.99998. Looking one up is six times as fast as Box and Muller's method.
std::vector<float> normal_quantiles() {
  std::vector<float> quantiles(size_t{1} << kBits);
  for (size_t at = 0; at < quantiles.size(); ++at) {
    const double share = (static_cast<double>(at) + 0.5) / static_cast<double>(quantiles.size());
    quantiles[at] = static_cast<float>(quantile(boost::math::normal(), share));
  }
  return quantiles;
}

// Fills a vector in blocks with streams of their own. `fill` makes `kGroup` values from 64 bits.
template <Eigen::Index kGroup, class Fill>
Eigen::ArrayXf random_vector(Eigen::Index size, Random stream, const Execution& execution,
                             const Fill& fill) {
  constexpr Eigen::Index kBlock = 1 << 14;
  constexpr Eigen::Index kFewestForThreads = 1 << 20;
  Eigen::ArrayXf values(size);
  const Execution team = size < kFewestForThreads ? Execution{1} : execution.silent();
  parallel_for(divide_up(size, kBlock), team, "", [&](size_t block) {
    Random own = stream.split(block);
    auto at = static_cast<Eigen::Index>(block) * kBlock;
    const Eigen::Index end = std::min(size, at + kBlock);
    for (; at + kGroup <= end; at += kGroup) fill(own.bits(), &values[at]);
    std::array<float, kGroup> rest{};
    fill(own.bits(), rest.data());
    std::copy_n(rest.begin(), end - at, values.begin() + at);
  });
  return values;
}

}  // namespace

Eigen::ArrayXf standard_normals(Eigen::Index size, Random stream, const Execution& execution) {
  static const std::vector<float> quantiles = normal_quantiles();
  constexpr int kGroup = 64 / kBits;
  return random_vector<kGroup>(size, stream, execution, [](uint64_t bits, float* out) {
    for (int at = 0; at < kGroup; ++at)
      out[at] = quantiles[static_cast<uint16_t>(bits >> (at * kBits))];
  });
}

Eigen::ArrayXf random_signs(Eigen::Index size, Random stream, const Execution& execution) {
  return random_vector<64>(size, stream, execution, [](uint64_t bits, float* out) {
    for (int at = 0; at < 64; ++at)
      out[at] = static_cast<float>(2 * static_cast<int>(bits >> at & 1) - 1);
  });
}

std::vector<Batch> batches_of_draws(Examination& examination, size_t samples) {
  // Draws differ more in a small network, and cost less.
  const size_t fewest = examination.trainable().size() <= 1'000'000 ? 256 : 32;
  const std::vector<Batch> batches = examination.batches(samples);
  std::vector<Batch> draws;
  while (draws.size() < fewest) draws.insert(draws.end(), batches.begin(), batches.end());
  return draws;
}

size_t cheap_rounds(size_t weights) {
  constexpr size_t kWeightsInAll = 500'000;
  return std::clamp<size_t>(kWeightsInAll / std::max<size_t>(weights, 1), 1, kMostRounds);
}

size_t cheap_rounds(const Weights& weights) {
  size_t in_layers = 0;
  for (const WeightLayer& layer : weights.layers)
    in_layers += layer.values.rows * layer.values.columns;
  return cheap_rounds(std::max(in_layers, weights.parameter_count));
}

BatchScore score_of(Model& model, Batch batch, Model::View shift) {
  const double share = 1 / static_cast<double>(batch.samples);
  BatchScore score;
  model.visit_outputs(batch, shift, [&](const Outputs& outputs) {
    for (const double loss : outputs.losses) score.loss += share * loss;
    for (size_t row = 0; row < outputs.classes.size(); ++row) {
      if (!Prediction(outputs.logits, row, outputs.classes[row]).is_right()) score.error += share;
    }
  });
  return score;
}

}  // namespace phdim
