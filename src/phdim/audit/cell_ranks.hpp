#pragma once

#include <Eigen/Core>

#include "phdim/audit/sample.hpp"

namespace phdim {

// The runs that share their cell with another, cell after cell, ranked within their cells.
struct CellRanks {
  Rows starts;             // of each cell, and then the end
  Rows runs;               // places in the sample
  Eigen::ArrayXd measure;  // centred; all zero in a cell where it is constant up to rounding
  Eigen::ArrayXd gap;

  explicit CellRanks(const Sample& sample);

  [[nodiscard]] size_t cells() const { return starts.size() - 1; }
  [[nodiscard]] size_t size_of(size_t cell) const { return starts[cell + 1] - starts[cell]; }

  template <class T>
  void shuffle_within_cells(T* values, Random& stream) const {
    for (size_t cell = 0; cell < cells(); ++cell)
      stream.shuffle(std::span(values + starts[cell], size_of(cell)));
  }
};

}  // namespace phdim
