#pragma once

#include <string>
#include <vector>

#include "phdim/core/matrix.hpp"
#include "phdim/run/data_shape.hpp"

namespace phdim {

// Samples as their files have them.
struct Samples {
  MatrixView inputs;            // one sample a row
  std::vector<double> targets;  // a class from 0 on, or a value
};

// A data set before it is split, cut and standardised.
struct RawData {
  Samples train;
  Samples test;  // if it has no rows, a fixed fifth of `train` takes its place
  DataShape shape;
  bool channels_last = false;
  // Of each channel. If empty, those of the training samples.
  std::vector<double> means;
  std::vector<double> deviations;
  bool standardise_targets = false;
  std::vector<std::string> notes;  // choices that the user should know of
};

}  // namespace phdim
