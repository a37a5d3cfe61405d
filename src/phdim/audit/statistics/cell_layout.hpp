#pragma once

#include <Eigen/Core>

#include "phdim/audit/design/factor.hpp"
#include "phdim/core/random.hpp"

namespace phdim {

// The runs that share their cell with another, cell after cell.
struct CellLayout {
  Rows starts{0};  // of each cell, and then the end
  Rows runs;       // places in the sample

  explicit CellLayout(const std::vector<Rows>& cells);

  [[nodiscard]] size_t cells() const { return starts.size() - 1; }
  [[nodiscard]] size_t size_of(size_t cell) const { return starts[cell + 1] - starts[cell]; }

  // The sample's values in this order.
  [[nodiscard]] Eigen::ArrayXd arrange(const std::vector<double>& values) const;
  // These take arranged values. In a cell that is constant up to rounding, both give zeros.
  [[nodiscard]] Eigen::ArrayXd centred(const Eigen::ArrayXd& values) const;
  [[nodiscard]] Eigen::ArrayXd ranked_within_cells(const Eigen::ArrayXd& values) const;

  template <class T>
  void shuffle_within_cells(T* values, Random& stream) const {
    for (size_t cell = 0; cell < cells(); ++cell)
      stream.shuffle(std::span(values + starts[cell], size_of(cell)));
  }
};

}  // namespace phdim
