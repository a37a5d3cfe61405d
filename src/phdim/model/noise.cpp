#include "phdim/model/noise.hpp"

#include <numbers>

#include "phdim/model/prediction.hpp"

namespace phdim {

// Box and Muller's method, in blocks that stay in the cache.
Eigen::ArrayXf standard_normals(Eigen::Index size, Random stream, const Execution& execution) {
  constexpr Eigen::Index kPairs = 1024;
  constexpr Eigen::Index kFewestForThreads = 1 << 20;
  constexpr float kUnit = 0x1p-24F;
  using Half = Eigen::Array<float, kPairs, 1>;
  Eigen::ArrayXf values(size);
  const Execution team = size < kFewestForThreads ? Execution{1} : execution.silent();
  parallel_for(divide_up(size, 2 * kPairs), team, "", [&](size_t block) {
    Random own = stream.split(block);
    Half uniforms;
    Half turns;
    for (Eigen::Index pair = 0; pair < kPairs; ++pair) {
      const uint64_t bits = own.bits();
      uniforms[pair] = kUnit * static_cast<float>(static_cast<int32_t>(bits >> 40) + 1);
      turns[pair] = kUnit * static_cast<float>(static_cast<int32_t>(bits & 0xffffff));
    }
    const Half radii = (-2 * uniforms.log()).max(0).sqrt();
    const Half angles = 2 * std::numbers::pi_v<float> * turns;
    Eigen::Array<float, 2 * kPairs, 1> normals;
    normals << radii * angles.cos(), radii * angles.sin();
    const auto start = static_cast<Eigen::Index>(block) * 2 * kPairs;
    const Eigen::Index count = std::min(2 * kPairs, size - start);
    values.segment(start, count) = normals.head(count);
  });
  return values;
}

Eigen::ArrayXf random_signs(Eigen::Index size, Random stream) {
  Eigen::ArrayXf signs(size);
  uint64_t bits = 0;
  for (Eigen::Index index = 0; index < size; ++index) {
    bits = index % 64 == 0 ? stream.bits() : bits >> 1;
    signs[index] = static_cast<float>(2 * static_cast<int>(bits & 1) - 1);
  }
  return signs;
}

std::vector<Batch> batches_of_draws(Examination& examination, size_t samples) {
  // Draws differ more in a small network, and cost less.
  const size_t fewest = examination.trainable().size() <= 1'000'000 ? 256 : 32;
  const std::vector<Batch> batches = examination.batches(samples);
  std::vector<Batch> draws;
  while (draws.size() < fewest) draws.insert(draws.end(), batches.begin(), batches.end());
  return draws;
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
