#include "phdim/io/array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

Array Array::over(const Bytes& bytes, ElementType type, std::vector<size_t> shape) {
  // In floating point, since a damaged header's product overflows an integer.
  auto needed = static_cast<double>(element_size(type));
  double span_of_axes = needed;
  for (const size_t length : shape) {
    needed *= static_cast<double>(length);
    span_of_axes *= static_cast<double>(std::max<size_t>(length, 1));
  }
  if (needed > static_cast<double>(bytes.view.size()) || span_of_axes > 0x1p53) {
    refuse(
        "the header gives the shape ({}), which needs {}, but {} of data follow; the file is cut "
        "short or damaged",
        printable(fmt::to_string(fmt::join(shape, ", "))), format_bytes(span_of_axes),
        format_bytes(static_cast<double>(bytes.view.size())));
  }
  const size_t rows = shape.empty() ? 1 : shape.front();
  size_t columns = 1;
  for (size_t axis = 1; axis < shape.size(); ++axis) columns *= shape[axis];
  return {std::move(shape),
          MatrixView::row_major(bytes.view.data(), type, rows, columns, bytes.owner)};
}

MatrixView Array::flat() const {
  MatrixView row = MatrixView::row_major(matrix.data, matrix.type, 1, matrix.rows * matrix.columns,
                                         matrix.owner);
  row.byte_swapped = matrix.byte_swapped;
  return row;
}

}  // namespace phdim
