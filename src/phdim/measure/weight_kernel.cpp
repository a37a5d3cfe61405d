#include "phdim/measure/weight_kernel.hpp"

#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phdim/measure/weight_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Converts whole vectors, and returns how many values those were.
template <class Half>
size_t widen_as(const void* source, std::span<float> out) {
  const hn::ScalableTag<float> floats;
  const hn::Rebind<Half, decltype(floats)> halves;
  const size_t lanes = hn::Lanes(floats);
  size_t at = 0;
  for (; at + lanes <= out.size(); at += lanes) {
    hn::StoreU(hn::PromoteTo(floats, hn::LoadU(halves, static_cast<const Half*>(source) + at)),
               floats, out.data() + at);
  }
  return at;
}

size_t widen(ElementType type, const void* source, std::span<float> out) {
  if (type == ElementType::kBfloat16) return widen_as<hwy::bfloat16_t>(source, out);
  // Without F16C instructions, Highway's conversion turns infinity and NaN into numbers.
  return HWY_TARGET <= HWY_AVX2 ? widen_as<hwy::float16_t>(source, out) : 0;
}

void absorb(std::span<const float> weights, WeightSummary& summary, const float* signs,
            double* sketch) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  const size_t lanes = hn::Lanes(doubles);
  auto bits = hn::Zero(floats);
  const auto absorb_vector = [&](size_t at, auto squares) HWY_ATTR {
    const auto narrow = hn::LoadU(floats, weights.data() + at);
    bits = hn::Or(bits, narrow);
    const auto wide = hn::PromoteTo(
        doubles, sketch == nullptr ? narrow : hn::Mul(narrow, hn::LoadU(floats, signs + at)));
    if (sketch != nullptr)
      hn::StoreU(hn::Add(wide, hn::LoadU(doubles, sketch + at)), doubles, sketch + at);
    return hn::MulAdd(wide, wide, squares);
  };
  auto even = hn::Zero(doubles);  // two sums hide the latency of one
  auto odd = hn::Zero(doubles);
  size_t at = 0;
  for (; at + 2 * lanes <= weights.size(); at += 2 * lanes) {
    even = absorb_vector(at, even);
    odd = absorb_vector(at + lanes, odd);
  }
  summary.sum_of_squares += hn::GetLane(hn::SumOfLanes(doubles, hn::Add(even, odd)));
  std::array<float, hn::MaxLanes(floats)> lane_bits{};
  hn::StoreU(bits, floats, lane_bits.data());
  for (const float lane : lane_bits) summary.bits |= std::bit_cast<uint32_t>(lane);
  for (; at < weights.size(); ++at) {
    summary.sum_of_squares += static_cast<double>(weights[at]) * weights[at];
    summary.bits |= std::bit_cast<uint32_t>(weights[at]);
    if (sketch != nullptr) sketch[at] += signs[at] * weights[at];
  }
}

}  // namespace
}  // namespace phdim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phdim {

HWY_EXPORT(widen);
HWY_EXPORT(absorb);

const float* peek_weights(const MatrixView& view, size_t row, size_t first,
                          std::span<float> buffer) {
  if (view.type > ElementType::kBfloat16 || view.byte_swapped || view.column_stride != 2)
    return view.peek(row, first, buffer);
  const size_t done = HWY_DYNAMIC_DISPATCH(widen)(
      view.type, view.data + static_cast<ptrdiff_t>(row) * view.row_stride + 2 * first, buffer);
  view.read(row, first + done, buffer.subspan(done));
  return buffer.data();
}

void absorb_weights(std::span<const float> weights, WeightSummary& summary, const float* signs,
                    double* sketch) {
  HWY_DYNAMIC_DISPATCH(absorb)(weights, summary, signs, sketch);
}

}  // namespace phdim
#endif
