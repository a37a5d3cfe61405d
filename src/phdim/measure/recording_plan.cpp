#include "phdim/measure/recording_plan.hpp"

#include <algorithm>

#include "phdim/measure/loss_subset.hpp"
#include "phdim/measure/sketch.hpp"

namespace phdim {

RecordingPlan RecordingPlan::make(size_t parameters, size_t losses, size_t iterates,
                                  double memory_budget) {
  // With 5,000 iterates, the largest sketch and subset take 0.5 GB. The smallest are kept whatever
  // the budget, since fewer columns would cost more than 2% of a dimension.
  constexpr size_t kFewestColumns = Sketch::kBlock;
  constexpr double kMostSketchColumns = 8192;
  constexpr double kMostLossColumns = 16384;
  const double column_bytes = sizeof(float) * static_cast<double>(iterates);
  const double room = memory_budget / column_bytes;
  const auto at_most = [&](size_t count, double share, double most) {
    return std::min(count,
                    static_cast<size_t>(std::clamp<double>(share, kFewestColumns, most)) / 64 * 64);
  };
  RecordingPlan plan{parameters, losses};
  if (static_cast<double>(parameters + losses) > room) {
    const size_t loss_room = at_most(losses, room / 2, kMostLossColumns);
    const size_t chosen = std::max(kFewestColumns, loss_room / LossSubset::kSlots);
    if (losses > std::max(loss_room, chosen * LossSubset::kSlots)) {
      plan.loss_columns = chosen;
      plan.loss_slots = LossSubset::kSlots;
    }
    const double left = room - static_cast<double>(loss_room);
    if (static_cast<double>(parameters) > left)
      plan.weight_columns = at_most(parameters, left, kMostSketchColumns);
  }
  plan.bytes =
      column_bytes * static_cast<double>(plan.weight_columns + plan.loss_slots * plan.loss_columns);
  return plan;
}

}  // namespace phdim
