#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace phdim {

enum class ElementType : uint8_t {
  kFloat16,
  kBfloat16,
  kFloat32,
  kFloat64,
  kInt8,
  kInt16,
  kInt32,
  kInt64,
  kUint8,
  kUint16,
  kUint32,
  kUint64,
};

size_t element_size(ElementType type);
// Whether float32 holds every value of the type exactly.
bool fits_float32(ElementType type);

// A read-only matrix of any element type and layout, one point a row. Readers convert the pieces
// they need, so a mapped file or a NumPy array is never copied whole.
struct MatrixView {
  const std::byte* data = nullptr;
  size_t rows = 0;
  size_t columns = 0;
  ptrdiff_t row_stride = 0;  // in bytes
  ptrdiff_t column_stride = 0;
  ElementType type = ElementType::kFloat32;
  bool byte_swapped = false;
  std::shared_ptr<const void> owner;  // keeps `data` alive, unless the caller does

  static MatrixView row_major(const void* data, ElementType type, size_t rows, size_t columns,
                              std::shared_ptr<const void> owner = nullptr);
  static MatrixView of(const float* data, size_t rows, size_t columns) {
    return row_major(data, ElementType::kFloat32, rows, columns);
  }
  static MatrixView of(const double* data, size_t rows, size_t columns) {
    return row_major(data, ElementType::kFloat64, rows, columns);
  }
  template <class T>
  static MatrixView owning(std::vector<T> values, size_t columns) {
    auto kept = std::make_shared<const std::vector<T>>(std::move(values));
    MatrixView view = of(kept->data(), columns == 0 ? 0 : kept->size() / columns, columns);
    view.owner = std::move(kept);
    return view;
  }

  // Converts out.size() values of a row, from column `first` on. T is float or double.
  template <class T>
  void read(size_t row, size_t first, std::span<T> out) const;

  // The same values in place if they are stored as T, else converted into `buffer`.
  template <class T>
  const T* peek(size_t row, size_t first, std::span<T> buffer) const;

  // Asks the cache for values that are read next.
  void prefetch(size_t row, size_t first, size_t count) const;

  [[nodiscard]] double at(size_t row, size_t column) const;
  [[nodiscard]] std::vector<float> to_floats() const;
};

}  // namespace phdim
