#include "phdim/measure/row_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "phdim/measure/row_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace phdim::HWY_NAMESPACE {
namespace {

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

HWY_EXPORT(pack_floats);
HWY_EXPORT(pack_doubles);

void pack_panel(const Panel& panel, const float* values, float scale, float* packed) {
  HWY_DYNAMIC_DISPATCH(pack_floats)(panel, values, scale, packed);
}
void pack_panel(const Panel& panel, const double* values, double scale, double* packed) {
  HWY_DYNAMIC_DISPATCH(pack_doubles)(panel, values, scale, packed);
}

}  // namespace phdim
#endif
