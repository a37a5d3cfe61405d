#pragma once

#include <span>
#include <vector>

#include "phdim/core/matrix.hpp"
#include "phdim/io/file.hpp"

namespace phdim {

// An array from a file. Its first axis gives the rows of `matrix`, and the others its columns.
struct Array {
  std::vector<size_t> shape;
  MatrixView matrix;
  bool fortran_order = false;  // if so, the first of the other axes varies fastest along a row

  // Views the start of `bytes` as a row-major array, refusing a shape that needs more bytes.
  static Array over(const Bytes& bytes, ElementType type, std::vector<size_t> shape);

  // All values as one row, in the order in which they are stored.
  [[nodiscard]] MatrixView flat() const;
  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(matrix.data),
            matrix.rows * matrix.columns * element_size(matrix.type)};
  }
};

}  // namespace phdim
