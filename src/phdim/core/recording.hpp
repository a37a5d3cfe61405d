#pragma once

#include <cstddef>

#include "phdim/core/matrix.hpp"

namespace phdim {

// A training trajectory, one iterate a row: what a Recorder yields and a recording file stores.
struct Recording {
  MatrixView weights;  // the parameters, or a sketch of them
  MatrixView losses;   // per-sample losses; no rows if none were recorded
  // If set, the two matrices hold the distances between iterates (Euclidean and Manhattan).
  bool holds_distances = false;

  size_t parameters = 0;      // of the model
  size_t weight_columns = 0;  // fewer than `parameters` for a sketch
  size_t loss_samples = 0;    // as given
  size_t loss_columns = 0;    // fewer than `loss_samples` for a subset
  size_t train_samples = 0;   // sets the default scale of the magnitude; 0 if unknown
  double weight_norm = 0;     // of the last iterate, exact also for a sketch
  int significant_bits = 24;  // that the weights really use: 8 for bfloat16, 11 for float16

  [[nodiscard]] bool sketched() const { return weight_columns < parameters; }
};

}  // namespace phdim
