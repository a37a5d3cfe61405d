#pragma once

#include <string>

#include "phdim/core/matrix.hpp"

namespace phdim {

// One of a model's tensors, from a module, a state dict or a checkpoint.
struct NamedTensor {
  std::string name;   // may be empty
  MatrixView values;  // may be empty if the tensor is known to be frozen
};

}  // namespace phdim
