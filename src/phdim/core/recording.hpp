#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

// A training trajectory, one iterate a row: what a Recorder yields and a recording file stores.
struct Recording {
  MatrixView weights;  // the parameters, or a sketch of them
  MatrixView losses;   // per-sample losses; no rows if none were recorded
  // If set, the two matrices hold the distances between iterates (Euclidean and Manhattan).
  bool holds_distances = false;

  size_t parameters = 0;      // that were stored
  size_t weight_columns = 0;  // fewer than `parameters` for a sketch
  size_t loss_samples = 0;    // as given
  size_t loss_columns = 0;    // fewer than `loss_samples` for a subset
  size_t train_samples = 0;   // sets the default scale of the magnitude; 0 if unknown
  double weight_norm = 0;     // of the last iterate, exact also for a sketch
  int significant_bits = 24;  // that the coarsest weights use: 8 for bfloat16, 11 for float16

  // What follows is missing from the files of phdim 0.1.

  // The tensors that training changed, and the names of the others.
  size_t counted_tensors = 0;
  size_t counted_parameters = 0;
  std::vector<std::string> left_out;
  size_t unchanged_iterates = 0;   // that were given, and not kept
  std::optional<double> rounding;  // the distance that it puts between two iterates' weights

  std::optional<double> loss_correlation;    // between one iterate's losses and the next one's
  std::optional<double> loss_near_over_far;  // the distance after a step or two, over that after 30
  std::optional<double> loss_step_in_roundings;  // the median, if the losses have 16 bits
  // Set if `losses` is a weighted subset. This many columns are in each of its halves.
  std::optional<size_t> certain_losses;
  bool losses_suffice = false;  // the subset meets the tolerance that was asked for
  // With `holds_distances`, the distances that each of those halves gives.
  std::vector<MatrixView> half_distances;

  [[nodiscard]] bool sketched() const { return weight_columns < parameters; }
  // Whether the memory budget cut the losses short.
  [[nodiscard]] bool lacks_losses() const { return loss_columns < loss_samples && !losses_suffice; }
};

}  // namespace phdim
