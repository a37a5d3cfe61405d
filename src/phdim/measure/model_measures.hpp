// The baseline measures of one trained model. docs/model-measures.md defines each.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/measure/reading.hpp"
#include "phdim/model/layer_figures.hpp"
#include "phdim/model/model.hpp"

namespace phdim {

struct ModelOptions {
  std::vector<std::string> measures;  // by default all, or without a Model those of the weights
  uint64_t seed = 0;
  bool layers = false;  // whether to give the figures of each layer
};

struct LayerReading {
  std::string name;
  std::vector<size_t> shape;
  LayerNorms norms;
  std::optional<LayerTail> tail;
  std::optional<LayerNorms> change;  // since the initial weights
};

struct ModelReadings {
  Readings readings;  // one that does not apply has a reason in place of a value
  std::vector<LayerReading> layers;
  std::vector<std::string> notes;
};

// `model` may be null. It is called from this thread alone.
ModelReadings measure_model(const Weights& weights, Model* model, const ModelOptions& options = {},
                            const Execution& execution = {});

}  // namespace phdim
