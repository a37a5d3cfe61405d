#include "train/fcn_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "train/fcn_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Two vectors of samples by this many units: 20 of AVX-512's 32 registers, or 10 of AVX2's 16.
constexpr size_t kUnits = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? kBlockUnits : kBlockUnits / 2;
using Tag = hn::CappedTag<float, 16>;
constexpr size_t kLanes = hn::MaxLanes(Tag());

template <size_t kCount>
HWY_INLINE void multiply(const float* weights, const float* biases, const ActiveUnits& input,
                         size_t sample, float* out) {
  const Tag tag;
  hn::Vec<Tag> sums[kCount][2];
#pragma GCC unroll 10
  for (size_t unit = 0; unit < kCount; ++unit)
    sums[unit][0] = sums[unit][1] = hn::Set(tag, biases[unit]);
  const float* values = input.values + sample;
  for (size_t row = 0; row < input.count; ++row, values += kTileSamples) {
    const float* column = weights + size_t{input.units[row]} * kBlockUnits;
    const auto first = hn::Load(tag, values);
    const auto second = hn::Load(tag, values + kLanes);
#pragma GCC unroll 10
    for (size_t unit = 0; unit < kCount; ++unit) {
      const auto weight = hn::Set(tag, column[unit]);
      sums[unit][0] = hn::MulAdd(weight, first, sums[unit][0]);
      sums[unit][1] = hn::MulAdd(weight, second, sums[unit][1]);
    }
  }
#pragma GCC unroll 10
  for (size_t unit = 0; unit < kCount; ++unit) {
    hn::Store(sums[unit][0], tag, out + unit * kTileSamples + sample);
    hn::Store(sums[unit][1], tag, out + unit * kTileSamples + sample + kLanes);
  }
}

// Applies the ReLU to one unit, and returns whether anything is left. NaN passes, as in PyTorch.
HWY_INLINE bool rectify(const float* sums, float* out) {
  const Tag tag;
  auto any = hn::Zero(tag);
  for (size_t sample = 0; sample < kTileSamples; sample += kLanes) {
    const auto sum = hn::Load(tag, sums + sample);
    const auto value = hn::IfThenZeroElse(hn::Lt(sum, hn::Zero(tag)), sum);
    hn::Store(value, tag, out + sample);
    any = hn::Or(any, value);
  }
  return !hn::AllTrue(tag, hn::Eq(any, hn::Zero(tag)));
}

void apply(const PackedLayer& layer, const ActiveUnits& input, bool relu, ActiveUnits& output) {
  size_t count = 0;
  for (size_t first = 0; first < layer.outputs; first += kUnits) {
    const float* weights =
        layer.weights + (first - first % kBlockUnits) * layer.inputs + first % kBlockUnits;
    float* sums = output.values + count * kTileSamples;
    const size_t units = HWY_MIN(kUnits, layer.outputs - first);
    for (size_t sample = 0; sample < kTileSamples; sample += 2 * kLanes) {
      units == 1 ? multiply<1>(weights, layer.biases + first, input, sample, sums)
                 : multiply<kUnits>(weights, layer.biases + first, input, sample, sums);
    }
    for (size_t unit = 0; unit < units; ++unit) {
      output.units[count] = static_cast<uint32_t>(first + unit);
      count += !relu || rectify(sums + unit * kTileSamples, output.values + count * kTileSamples)
                   ? 1
                   : 0;
    }
  }
  output.count = count;
}

}  // namespace
}  // namespace phdim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phdim {

HWY_EXPORT(apply);

void apply_layer(const PackedLayer& layer, const ActiveUnits& input, bool relu,
                 ActiveUnits& output) {
  HWY_DYNAMIC_DISPATCH(apply)(layer, input, relu, output);
}

}  // namespace phdim
#endif
