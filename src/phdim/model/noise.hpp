// Random directions in the space of the weights, and what a shift along one does to a batch.
#pragma once

#include "phdim/model/examination.hpp"

namespace phdim {

// Independent values, which depend on the stream and not on the threads.
Eigen::ArrayXf standard_normals(Eigen::Index size, Random stream, const Execution& execution);
Eigen::ArrayXf random_signs(Eigen::Index size, Random stream, const Execution& execution);

// The batch of each draw of noise: all batches in turn, and each as often as the others. Fresh
// noise for every small batch gives many draws for the price of a few passes.
std::vector<Batch> batches_of_draws(Examination& examination, size_t samples);

// How often a random measure can afford to draw anew. Small networks differ little from seed to
// seed, so their measures need the precision, and it comes cheaply.
inline constexpr size_t kMostRounds = 8;
size_t cheap_rounds(size_t weights);
size_t cheap_rounds(const Weights& weights);  // frozen layers cost too

struct BatchScore {
  double loss = 0;
  double error = 0;  // the share of samples that is misclassified
};

BatchScore score_of(Model& model, Batch batch, Model::View shift = {});

}  // namespace phdim
