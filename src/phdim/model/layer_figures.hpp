// The figures of each layer, which the measures of weights sum up.
#pragma once

#include <optional>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/model/weights.hpp"

namespace phdim {

// A convolution counts as the matrix of outputs × (inputs · kernel).
struct LayerNorms {
  double frobenius = 0;
  double spectral = 0;
  double effective_rank = 0;
};

struct LayerTail {
  double alpha = 0;
  double weighted_alpha = 0;  // α · log₁₀ of the largest eigenvalue
};

// Each is in the order of the layers. They throw NotFinite for a weight that is NaN or infinite.
std::vector<LayerNorms> layer_norms(const Weights& weights, const Execution& execution);
std::vector<LayerNorms> norms_of_changes(const Weights& weights, const Execution& execution);
std::vector<std::optional<LayerTail>> layer_tails(const Weights& weights,
                                                  const Execution& execution);

}  // namespace phdim
