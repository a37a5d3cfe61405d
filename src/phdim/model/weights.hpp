// What the measures of weights alone need of a model.
#pragma once

#include <string>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

// A parameter of two axes or more: outputs, inputs, and then a convolution's kernel.
struct WeightLayer {
  std::string name;
  std::vector<size_t> shape;
  MatrixView values;   // one row for each output
  MatrixView initial;  // the same before training, or empty
};

struct Weights {
  std::vector<WeightLayer> layers;  // frozen ones too, tied ones once, with batch norm folded in
  size_t parameter_count = 0;
  std::vector<std::string> notes;  // on what was left out or could not be folded
};

}  // namespace phdim
