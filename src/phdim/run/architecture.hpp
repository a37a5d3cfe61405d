// The paper's three models, as lists of layers. The trainer runs them, and a dry run counts them.
#pragma once

#include <vector>

#include "phdim/run/data_shape.hpp"

namespace phdim {

// A linear layer or a convolution, with a bias. A ReLU follows each layer but the last.
struct Layer {
  size_t inputs = 0;  // units or channels
  size_t outputs = 0;
  size_t kernel = 0;  // 0 for a linear layer
  size_t stride = 1;
  size_t padding = 0;
  size_t pool = 1;  // the side of the max-pool after it
  size_t pool_stride = 1;
  size_t positions = 1;  // pixels of its output, before the pool

  [[nodiscard]] size_t fan_in() const { return kernel == 0 ? inputs : inputs * kernel * kernel; }
  [[nodiscard]] size_t weights() const { return fan_in() * outputs; }
};

struct Architecture {
  std::vector<Layer> layers;

  // Refuses settings that do not suit the data.
  static Architecture make(const RunSettings& settings, const DataShape& data);

  [[nodiscard]] bool fully_connected() const { return layers.front().kernel == 0; }
  [[nodiscard]] size_t parameters() const;
  // Of one sample's forward pass.
  [[nodiscard]] double flops() const;
  [[nodiscard]] size_t activations() const;
  // How many samples second derivatives take at once.
  [[nodiscard]] size_t examples_at_once() const;
};

}  // namespace phdim
