#include "train/fcn_outputs.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <numeric>

#include "train/similar_order.hpp"

namespace phdim {

FcnOutputs::Tile::Tile(size_t room)
    : values(hwy::AllocateAligned<float>(std::max<size_t>(room, 1) * kTileSamples)), units(room) {
  if (!values) throw std::bad_alloc();
}

template <class Visit>
void FcnOutputs::run_tiles(size_t first, size_t end, const Visit& visit) {
  const size_t room = round_up(std::ranges::max(layers_, {}, &Layer::outputs).outputs, kBlockUnits);
  std::array<Tile, 2> buffers{Tile(room), Tile(room)};
  for (size_t tile = first; tile < end; ++tile) {
    ActiveUnits input = tiles_[tile].view();
    for (size_t index = 0; index < layers_.size(); ++index) {
      ActiveUnits output = buffers[index % 2].view();
      apply_layer({weights_[index].data(), biases_[index].data(), layers_[index].inputs,
                   layers_[index].outputs},
                  input, index + 1 < layers_.size(), output);
      visit(tile, index, output);
      input = output;
    }
  }
}

FcnOutputs::FcnOutputs(const Architecture& architecture, std::span<const float> inputs,
                       const float* parameters)
    : layers_(architecture.layers), order_(inputs.size() / layers_.front().inputs) {
  const float lowest = std::ranges::min(inputs);
  if (3 * static_cast<size_t>(std::ranges::count(inputs, lowest)) > inputs.size())
    background_ = lowest;
  std::vector<size_t> first_bits{0};  // of each layer's inputs
  for (const Layer& layer : layers_) {
    weights_.emplace_back(round_up(layer.outputs, kBlockUnits) * layer.inputs);
    biases_.emplace_back(round_up(layer.outputs, kBlockUnits));
    first_bits.push_back(first_bits.back() + layer.inputs);
  }
  std::iota(order_.begin(), order_.end(), 0U);
  pack_tiles(inputs);
  pack_layers(parameters);

  Patterns patterns{divide_up(first_bits.back(), 64), {}};
  patterns.bits.resize(tiles_.size() * kTileSamples * patterns.words);
  const auto mark = [&](size_t tile, size_t layer, const ActiveUnits& active) {
    for (size_t at = 0; layer < layers_.size() && at < active.count * kTileSamples; ++at) {
      const size_t bit = first_bits[layer] + active.units[at / kTileSamples];
      patterns.bits[(tile * kTileSamples + at % kTileSamples) * patterns.words + bit / 64] |=
          uint64_t{active.values[at] != 0} << bit % 64;
    }
  };
  for (size_t tile = 0; tile < tiles_.size(); ++tile) mark(tile, 0, tiles_[tile].view());
  run_tiles(0, tiles_.size(), [&](size_t tile, size_t layer, const ActiveUnits& output) {
    mark(tile, layer + 1, output);
  });
  patterns.bits.resize(order_.size() * patterns.words);
  order_ = similar_order(patterns, kTileSamples);
  pack_tiles(inputs);
}

void FcnOutputs::pack_tiles(std::span<const float> inputs) {
  const size_t features = layers_.front().inputs;
  tiles_.clear();
  std::vector<std::array<float, kTileSamples>> values(features);
  for (size_t first = 0; first < order_.size(); first += kTileSamples) {
    for (size_t lane = 0; lane < kTileSamples; ++lane) {  // the last sample fills up the last tile
      const float* sample = &inputs[order_[std::min(first + lane, order_.size() - 1)] * features];
      for (size_t feature = 0; feature < features; ++feature)
        values[feature][lane] = sample[feature] - background_;
    }
    const auto is_active = [](const auto& lanes) {
      return std::ranges::count(lanes, 0.0F) < static_cast<ptrdiff_t>(kTileSamples);
    };
    Tile& tile = tiles_.emplace_back(std::ranges::count_if(values, is_active));
    for (size_t feature = 0, row = 0; feature < features; ++feature) {
      if (!is_active(values[feature])) continue;
      std::ranges::copy(values[feature], &tile.values[row * kTileSamples]);
      tile.units[row++] = static_cast<uint32_t>(feature);
    }
  }
}

void FcnOutputs::pack_layers(const float* parameters) {
  for (size_t index = 0; index < layers_.size(); ++index) {
    const Layer& layer = layers_[index];
    for (size_t unit = 0; unit < layer.outputs; ++unit) {
      const float* row = parameters + unit * layer.inputs;
      float* packed =
          &weights_[index][(unit - unit % kBlockUnits) * layer.inputs + unit % kBlockUnits];
      for (size_t input = 0; input < layer.inputs; ++input)
        packed[input * kBlockUnits] = row[input];
      const double sum = index == 0 && background_ != 0
                             ? Eigen::ArrayXf::Map(row, static_cast<Eigen::Index>(layer.inputs))
                                   .cast<double>()
                                   .sum()
                             : 0;
      biases_[index][unit] =
          static_cast<float>(parameters[layer.weights() + unit] + background_ * sum);
    }
    parameters += layer.weights() + layer.outputs;
  }
}

void FcnOutputs::compute(const float* parameters, float* outputs, const Execution& execution,
                         const std::function<void()>& meanwhile) {
  constexpr size_t kTilesAtOnce = 4;
  pack_layers(parameters);
  parallel_for(divide_up(tiles_.size(), kTilesAtOnce), execution.silent(), "", [&](size_t piece) {
    if (piece == 0) meanwhile();
    run_tiles(piece * kTilesAtOnce, std::min(tiles_.size(), (piece + 1) * kTilesAtOnce),
              [&](size_t tile, size_t layer, const ActiveUnits& output) {
                if (layer + 1 < layers_.size()) return;
                for (size_t lane = 0;
                     lane < std::min(kTileSamples, order_.size() - tile * kTileSamples); ++lane) {
                  float* row = outputs + order_[tile * kTileSamples + lane] * output.count;
                  for (size_t unit = 0; unit < output.count; ++unit)
                    row[unit] = output.values[unit * kTileSamples + lane];
                }
              });
  });
}

}  // namespace phdim
