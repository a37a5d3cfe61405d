#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// One variable as its mean in each cell, and what each run has beyond that.
struct CellMeans {
  std::vector<double> means;
  // Less the seed's own effect, which moves all cells alike, and enlarged to the noise's variance.
  std::vector<double> residuals;
  double mean_squared_error = 0;  // of a cell's mean

  CellMeans(const Sample& sample, const std::vector<double>& values);
};

}  // namespace phdim
