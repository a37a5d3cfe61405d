// The recorder's pass over the weights, compiled for each instruction set.
#pragma once

#include <cstdint>
#include <span>

#include "phdim/core/matrix.hpp"

namespace phdim {

struct WeightSummary {
  double sum_of_squares = 0;  // not finite if any weight is not
  uint32_t bits = 0;          // the union of all weights' bits
};

// MatrixView::peek, with vector instructions for the 16-bit types.
const float* peek_weights(const MatrixView& view, size_t row, size_t first,
                          std::span<float> buffer);

// Adds `weights` to `summary`. If `sketch` is given, also adds signs[i] · weights[i] to sketch[i].
void absorb_weights(std::span<const float> weights, WeightSummary& summary,
                    const float* signs = nullptr, double* sketch = nullptr);

}  // namespace phdim
