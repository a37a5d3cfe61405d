#pragma once

#include <string>
#include <string_view>

#include "phdim/core/matrix.hpp"

namespace phdim {

// One of a model's tensors, from a module, a state dict or a checkpoint.
struct NamedTensor {
  std::string name;   // may be empty
  MatrixView values;  // may be empty if the tensor is known to be frozen
};

// Of a norm layer, as PyTorch and Keras name them.
bool is_running_statistic(std::string_view name);

}  // namespace phdim
