#pragma once

#include <cstddef>
#include <cstdint>

namespace phdim {

inline constexpr size_t kTileSamples = 32;
inline constexpr size_t kBlockUnits = 10;

// The units of a layer that are not zero for all samples of a tile. After a ReLU many are, and
// leaving them out changes no bit of any sum.
struct ActiveUnits {
  float* values;    // [count][kTileSamples], aligned to 64 bytes
  uint32_t* units;  // which unit each row of values is
  size_t count;
};

// Weights as [block][input][kBlockUnits], and biases, both padded with zeros to whole blocks.
struct PackedLayer {
  const float* weights;
  const float* biases;
  size_t inputs;
  size_t outputs;
};

// Applies a linear layer to a tile. With `relu`, zero units are dropped; without, all are written.
// `output` has room for whole blocks.
void apply_layer(const PackedLayer& layer, const ActiveUnits& input, bool relu,
                 ActiveUnits& output);

}  // namespace phdim
