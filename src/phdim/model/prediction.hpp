#pragma once

#include <Eigen/Core>

#include "phdim/core/matrix.hpp"

namespace phdim {

// One sample's logits, seen from its true class.
struct Prediction {
  Eigen::ArrayXd logits;
  Eigen::Index rival = 0;  // the other class with the largest logit
  double margin = 0;       // the true class's logit less the rival's

  Prediction(const MatrixView& all, size_t row, Eigen::Index truth) : logits(all.columns) {
    all.read(row, 0, std::span(logits.data(), all.columns));
    const double own = logits[truth];
    logits[truth] = -HUGE_VAL;
    margin = own - logits.maxCoeff(&rival);
    logits[truth] = own;
  }

  [[nodiscard]] bool is_right() const { return margin > 0; }
};

}  // namespace phdim
