#pragma once

#include <cstddef>

namespace phdim {

// How many values of each iterate a recorder keeps.
struct RecordingPlan {
  size_t weight_columns = 0;
  size_t loss_columns = 0;
  size_t loss_slots = 1;  // a subset of the losses is kept for two choices at once
  double bytes = 0;

  static RecordingPlan make(size_t parameters, size_t losses, size_t iterates,
                            double memory_budget);
};

}  // namespace phdim
