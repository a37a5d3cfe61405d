// Differences are taken directly. The usual shortcut |a|² + |b|² − 2a·b cancels in float32, and
// turns the short steps of a trajectory into zeros.
#include "phdim/measure/distance_kernel.hpp"

#include <Eigen/Core>
#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phdim/measure/distance_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The tile's sums take half of the registers: 16 of AVX-512's 32, or 8 of AVX2's 16.
constexpr size_t kTileVectors = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM ? 4 : 2;
// A float32 sum of 128 terms is off by at most 128 · 2⁻²⁴ < 1e-5, relatively.
constexpr size_t kTermsInSum = 128;

template <bool kSquare, size_t kRows, class T>
HWY_INLINE void add_tile(const StripWork<T>& work, size_t first_row, size_t first_point) {
  const hn::CappedTag<T, 16> tag;
  constexpr size_t kLanes = hn::MaxLanes(tag);
  HWY_ALIGN T panel_sums[kRows][kTileVectors * kLanes];
  if (work.columns == 0) return;
  const T* rows = work.rows + first_row * work.row_stride;
  // Times one changes no bit, and moves the sum from the busy adders to the idle multipliers.
  const volatile T opaque_one = 1;
  const auto one = hn::Set(tag, opaque_one);

  for (size_t begin = 0; begin < work.columns; begin += kTermsInSum) {
    hn::Vec<decltype(tag)> sums[kRows][kTileVectors];
#pragma GCC unroll 16
    for (size_t at = 0; at < kRows * kTileVectors; ++at)
      sums[at / kTileVectors][at % kTileVectors] = hn::Zero(tag);

    const size_t end = std::min(begin + kTermsInSum, work.columns);
    for (size_t column = begin; column < end; ++column) {
      const T* points = work.strip + column * kStripPoints + first_point;
#pragma GCC unroll 6
      for (size_t row = 0; row < kRows; ++row) {
        const auto coordinate = hn::Set(tag, rows[row * work.row_stride + column]);
#pragma GCC unroll 6
        for (size_t vector = 0; vector < kTileVectors; ++vector) {
          const auto difference = hn::Sub(coordinate, hn::Load(tag, points + vector * kLanes));
          auto& sum = sums[row][vector];
          sum = kSquare ? hn::MulAdd(difference, difference, sum)
                        : hn::MulAdd(hn::Abs(difference), one, sum);
        }
      }
    }
#pragma GCC unroll 16
    for (size_t at = 0; at < kRows * kTileVectors; ++at) {
      T* total = &panel_sums[at / kTileVectors][at % kTileVectors * kLanes];
      const auto sum = sums[at / kTileVectors][at % kTileVectors];
      hn::Store(begin == 0 ? sum : hn::Add(sum, hn::Load(tag, total)), tag, total);
    }
  }
  for (size_t row = 0; row < kRows; ++row) {
    double* totals = work.sums + (first_row + row) * kStripPoints + first_point;
    for (size_t point = 0; point < kTileVectors * kLanes; ++point)
      totals[point] += panel_sums[row][point];
  }
}

template <bool kSquare, class T>
void add_tiles(const StripWork<T>& work) {
  constexpr size_t kTilePoints = kTileVectors * hn::MaxLanes(hn::CappedTag<T, 16>());
  for (size_t point = 0; point < kStripPoints; point += kTilePoints) {
    size_t row = 0;
    // 8 sums barely hide the latency, and 12 still fit.
    if constexpr (kSquare && kTileVectors == 2) {
      for (; row < work.row_count / 12 * 12; row += 6) add_tile<kSquare, 6>(work, row, point);
    }
    for (; row < work.row_count; row += kTileRows) add_tile<kSquare, kTileRows>(work, row, point);
  }
}

void add_float_sums(bool square, const StripWork<float>& work) {
  square ? add_tiles<true>(work) : add_tiles<false>(work);
}
void add_double_sums(bool square, const StripWork<double>& work) {
  square ? add_tiles<true>(work) : add_tiles<false>(work);
}

}  // namespace
}  // namespace phdim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phdim {

namespace {

// By 4 × 4 blocks, which the compiler keeps in vector registers.
template <class T>
void transpose(const T* rows, size_t stride, size_t columns, T* strip) {
  using Block = Eigen::Matrix<T, 4, 4>;
  for (size_t column = 0; column < columns; column += 4) {
    for (size_t point = 0; point < kStripPoints; point += 4) {
      Block block = Block::Map(rows + point * stride + column,
                               Eigen::OuterStride<>(static_cast<Eigen::Index>(stride)));
      block.transposeInPlace();
      Block::Map(strip + column * kStripPoints + point, Eigen::OuterStride<kStripPoints>()) = block;
    }
  }
}

}  // namespace

void transpose_strip(const float* rows, size_t stride, size_t columns, float* strip) {
  transpose(rows, stride, columns, strip);
}
void transpose_strip(const double* rows, size_t stride, size_t columns, double* strip) {
  transpose(rows, stride, columns, strip);
}

HWY_EXPORT(add_float_sums);
HWY_EXPORT(add_double_sums);

void add_strip_sums(Metric metric, const StripWork<float>& work) {
  HWY_DYNAMIC_DISPATCH(add_float_sums)(metric == Metric::kEuclidean, work);
}
void add_strip_sums(Metric metric, const StripWork<double>& work) {
  HWY_DYNAMIC_DISPATCH(add_double_sums)(metric == Metric::kEuclidean, work);
}

}  // namespace phdim
#endif
