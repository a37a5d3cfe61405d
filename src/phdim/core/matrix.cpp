#include "phdim/core/matrix.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cstring>
#include <type_traits>

namespace phdim {
namespace {

// Calls `visitor` with a value of the C++ type that `type` names.
template <class Visitor>
auto visit_type(ElementType type, const Visitor& visitor) {
  switch (type) {
    case ElementType::kFloat16:
      return visitor(Eigen::half{});
    case ElementType::kBfloat16:
      return visitor(Eigen::bfloat16{});
    case ElementType::kFloat32:
      return visitor(float{});
    case ElementType::kFloat64:
      return visitor(double{});
    case ElementType::kInt8:
      return visitor(int8_t{});
    case ElementType::kInt16:
      return visitor(int16_t{});
    case ElementType::kInt32:
      return visitor(int32_t{});
    case ElementType::kInt64:
      return visitor(int64_t{});
    case ElementType::kUint8:
      return visitor(uint8_t{});
    case ElementType::kUint16:
      return visitor(uint16_t{});
    case ElementType::kUint32:
      return visitor(uint32_t{});
    case ElementType::kUint64:
      break;
  }
  return visitor(uint64_t{});
}

template <class Stored, class T>
T load(const std::byte* source) {
  Stored value;
  std::memcpy(static_cast<void*>(&value), source, sizeof value);
  return static_cast<T>(value);
}

const std::byte* address(const MatrixView& view, size_t row, size_t column) {
  return view.data + static_cast<ptrdiff_t>(row) * view.row_stride +
         static_cast<ptrdiff_t>(column) * view.column_stride;
}

}  // namespace

size_t element_size(ElementType type) {
  return visit_type(type, [](auto value) { return sizeof value; });
}

bool fits_float32(ElementType type) {
  return type == ElementType::kFloat32 || element_size(type) <= 2;
}

MatrixView MatrixView::row_major(const void* data, ElementType type, size_t rows, size_t columns,
                                 std::shared_ptr<const void> owner) {
  const auto size = static_cast<ptrdiff_t>(element_size(type));
  return {static_cast<const std::byte*>(data),
          rows,
          columns,
          static_cast<ptrdiff_t>(columns) * size,
          size,
          type,
          false,
          std::move(owner)};
}

template <class T>
void MatrixView::read(size_t row, size_t first, std::span<T> out) const {
  const std::byte* source = address(*this, row, first);
  visit_type(type, [&]<class Stored>(Stored) {
    if (!byte_swapped && column_stride == sizeof(Stored)) {  // a loop that the compiler vectorises
      for (size_t i = 0; i < out.size(); ++i) out[i] = load<Stored, T>(source + i * sizeof(Stored));
      return;
    }
    for (size_t i = 0; i < out.size(); ++i) {
      std::array<std::byte, sizeof(Stored)> bytes;
      std::memcpy(bytes.data(), source + static_cast<ptrdiff_t>(i) * column_stride, bytes.size());
      if (byte_swapped) std::ranges::reverse(bytes);
      out[i] = load<Stored, T>(bytes.data());
    }
  });
}

template <class T>
const T* MatrixView::peek(size_t row, size_t first, std::span<T> buffer) const {
  constexpr ElementType kWanted =
      std::is_same_v<T, float> ? ElementType::kFloat32 : ElementType::kFloat64;
  const std::byte* source = address(*this, row, first);
  if (type == kWanted && !byte_swapped && column_stride == sizeof(T) &&
      reinterpret_cast<uintptr_t>(source) % alignof(T) == 0) {
    return reinterpret_cast<const T*>(source);
  }
  read(row, first, buffer);
  return buffer.data();
}

template void MatrixView::read(size_t, size_t, std::span<float>) const;
template void MatrixView::read(size_t, size_t, std::span<double>) const;
template const float* MatrixView::peek(size_t, size_t, std::span<float>) const;
template const double* MatrixView::peek(size_t, size_t, std::span<double>) const;

void MatrixView::prefetch(size_t row, size_t first, size_t count) const {
  constexpr ptrdiff_t kLine = 64;
  if (column_stride <= 0 || column_stride > static_cast<ptrdiff_t>(sizeof(double))) return;
  const std::byte* start = address(*this, row, first);
  for (ptrdiff_t offset = 0; offset < static_cast<ptrdiff_t>(count) * column_stride;
       offset += kLine)
    __builtin_prefetch(start + offset);
}

double MatrixView::at(size_t row, size_t column) const {
  double value = 0;
  read(row, column, std::span(&value, 1));
  return value;
}

std::vector<float> MatrixView::to_floats() const {
  std::vector<float> values(rows * columns);
  for (size_t row = 0; row < rows; ++row)
    read(row, 0, std::span(values).subspan(row * columns, columns));
  return values;
}

}  // namespace phdim
