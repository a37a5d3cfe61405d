#include "phdim/measure/row_kernel.hpp"

#include <cmath>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phdim/measure/row_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {
namespace {

template <class T>
void widen(std::span<const T> row, ColumnRanges<T>& HWY_RESTRICT ranges) {
  for (size_t column = 0; column < row.size(); ++column) {
    const T value = row[column];
    ranges.low[column] = HWY_MIN(value, ranges.low[column]);
    ranges.high[column] = HWY_MAX(value, ranges.high[column]);
    const T size = value == 0 ? std::numeric_limits<T>::max() : std::abs(value);
    ranges.smallest[column] = HWY_MIN(size, ranges.smallest[column]);
    ranges.rounding[column] += std::abs(value - static_cast<float>(value));
  }
}

template <class T>
void pack(const Panel& panel, const T* values, T scale, T* HWY_RESTRICT packed) {
  const size_t columns = panel.offsets.size();
  const size_t span = panel.span();
  size_t done = 0;
  if (columns == span) {
    for (; done < columns; ++done) packed[done] = values[done] * scale;
  }
#if HWY_TARGET <= HWY_AVX3  // elsewhere Compress is slower than the loop below
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<T> tag;
  const uint8_t* bits = panel.bits.data();
  for (size_t at = 0; done < columns && at + Lanes(tag) <= span; at += Lanes(tag)) {
    const auto varies = hn::LoadMaskBits(tag, bits + at / 8);
    const auto kept = hn::Compress(hn::LoadU(tag, values + at), varies);
    hn::StoreU(hn::Mul(kept, hn::Set(tag, scale)), tag, packed + done);
    done += hn::CountTrue(tag, varies);
  }
#endif
  for (; done < columns; ++done) packed[done] = values[panel.offsets[done]] * scale;
}

void widen_floats(std::span<const float> row, ColumnRanges<float>& ranges) { widen(row, ranges); }
void widen_doubles(std::span<const double> row, ColumnRanges<double>& ranges) {
  widen(row, ranges);
}
void pack_floats(const Panel& panel, const float* values, float scale, float* packed) {
  pack(panel, values, scale, packed);
}
void pack_doubles(const Panel& panel, const double* values, double scale, double* packed) {
  pack(panel, values, scale, packed);
}

}  // namespace
}  // namespace phdim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace phdim {

HWY_EXPORT(widen_floats);
HWY_EXPORT(widen_doubles);
HWY_EXPORT(pack_floats);
HWY_EXPORT(pack_doubles);

void widen_ranges(std::span<const float> row, ColumnRanges<float>& ranges) {
  HWY_DYNAMIC_DISPATCH(widen_floats)(row, ranges);
}
void widen_ranges(std::span<const double> row, ColumnRanges<double>& ranges) {
  HWY_DYNAMIC_DISPATCH(widen_doubles)(row, ranges);
}
void pack_panel(const Panel& panel, const float* values, float scale, float* packed) {
  HWY_DYNAMIC_DISPATCH(pack_floats)(panel, values, scale, packed);
}
void pack_panel(const Panel& panel, const double* values, double scale, double* packed) {
  HWY_DYNAMIC_DISPATCH(pack_doubles)(panel, values, scale, packed);
}

}  // namespace phdim
#endif
