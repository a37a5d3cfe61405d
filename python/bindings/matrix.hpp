#pragma once

#include <nanobind/ndarray.h>

#include "bindings.hpp"
#include "phdim/core/matrix.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

// An array and the name of its type: NumPy has no bfloat16, which therefore comes as 16-bit words.
using Matrix = std::pair<nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>, std::string>;

inline MatrixView view_of(const Matrix& matrix) {
  static const Names names{"float16", "bfloat16", "float32", "float64", "int8",   "int16",
                           "int32",   "int64",    "uint8",   "uint16",  "uint32", "uint64"};
  const auto& [array, name] = matrix;
  MatrixView view = MatrixView::row_major(
      array.data(), static_cast<ElementType>(require_name(name, names, "element type")),
      array.shape(0), array.shape(1));
  view.row_stride = array.stride(0) * view.column_stride;
  view.column_stride *= array.stride(1);
  return view;
}

}  // namespace phdim
