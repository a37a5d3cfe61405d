#pragma once

#include <hwy/aligned_allocator.h>

#include <span>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/run/architecture.hpp"
#include "train/fcn_kernel.hpp"

namespace phdim {

// The forward pass of a fully connected network over one fixed set of samples, for parameters
// that keep changing. A tile of samples goes through all layers while it is in the first cache.
class FcnOutputs {
 public:
  // Tiles are formed from samples that `parameters` activate alike. That changes only the speed.
  FcnOutputs(const Architecture& architecture, std::span<const float> inputs,
             const float* parameters);

  // Writes samples × outputs. One of the threads first does `meanwhile`, which may change the
  // parameters.
  void compute(const float* parameters, float* outputs, const Execution& execution,
               const std::function<void()>& meanwhile);

 private:
  struct Tile {
    hwy::AlignedFreeUniquePtr<float[]> values;
    std::vector<uint32_t> units;

    explicit Tile(size_t room);
    ActiveUnits view() { return {values.get(), units.data(), units.size()}; }
  };

  void pack_tiles(std::span<const float> inputs);
  void pack_layers(const float* parameters);
  // Calls visit(tile, layer, its output) for each layer of some tiles.
  template <class Visit>
  void run_tiles(size_t first, size_t end, const Visit& visit);

  std::vector<Layer> layers_;
  // Subtracted from every input and made up for in the biases, so that an image's blank pixels are
  // zero.
  float background_ = 0;
  std::vector<uint32_t> order_;
  std::vector<Tile> tiles_;
  std::vector<std::vector<float>> weights_;
  std::vector<std::vector<float>> biases_;
};

}  // namespace phdim
