#include "phdim/measure/recorder.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/machine.hpp"
#include "phdim/core/pages.hpp"

namespace phdim {

std::shared_ptr<float> RecorderOptions::allocate(size_t values, double trajectory_bytes) const {
  const size_t bytes = sizeof(float) * values;
  if (trajectory_bytes <= resident_bytes.value_or(0.8 * static_cast<double>(available_memory())))
    return std::static_pointer_cast<float>(allocate_pages(bytes));
  return std::static_pointer_cast<float>(allocate_scratch_pages(
      bytes, scratch_folder.empty() ? std::filesystem::temp_directory_path() : scratch_folder));
}

Recorder::Recorder(RecorderOptions options, const Execution& execution)
    : options_(std::move(options)), execution_(execution.silent()) {
  if (options_.iterates < 1 || options_.iterates > limits::kPoints)
    refuse("iterates is {}, expected 1 to {}", options_.iterates, limits::kPoints);
  if (!(options_.memory_budget > 0))
    refuse("memory_budget is {}, expected a positive number of bytes", options_.memory_budget);
}

Recorder::Parts& Recorder::begin(std::span<const NamedTensor> tensors, size_t losses) {
  Parts& parts = parts_.emplace(Parts{{tensors, Sketch::kBlock}, LossProbe(options_.iterates)});
  const size_t parameters = Concatenation(parts.tensors.stored(tensors)).size();
  if (parameters == 0) refuse("step 1: found no parameters to record");
  plan_ = RecordingPlan::make(parameters, losses, options_.iterates, options_.memory_budget);
  facts_ = {.parameters = parameters,
            .weight_columns = plan_.weight_columns,
            .loss_samples = losses,
            .loss_columns = plan_.loss_columns,
            .train_samples = options_.train_samples > 0 ? options_.train_samples : losses};
  const Random stream(options_.seed);
  if (facts_.sketched()) parts.sketch.emplace(plan_.weight_columns, stream.split("sketch"));
  if (plan_.loss_columns < losses)
    parts.loss_subset.emplace(losses, plan_.loss_columns, options_.iterates,
                              stream.split("losses"));
  loss_buffer_.resize(losses);
  const size_t columns = plan_.weight_columns + plan_.loss_slots * plan_.loss_columns;
  rows_ = options_.allocate((options_.iterates + 1) * columns, plan_.bytes);
  return parts;
}

void Recorder::add(std::span<const MatrixView> parameters, const MatrixView& losses) {
  std::vector<NamedTensor> tensors;
  tensors.reserve(parameters.size());
  for (const MatrixView& values : parameters) tensors.push_back({"", values});
  add_named(tensors, losses);
}

void Recorder::add_named(std::span<const NamedTensor> tensors, const MatrixView& losses) {
  const Concatenation all_losses(std::span(&losses, 1));
  Parts& parts = parts_ && added_ > 0 ? *parts_ : begin(tensors, all_losses.size());
  const std::vector<MatrixView> stored = parts.tensors.stored(tensors);
  const Concatenation weights(stored);
  require_same_counts(weights.size(), all_losses.size());

  const auto loss_values = all_losses.peek(0, loss_buffer_);
  WeightSummary of_losses;
  absorb_weights(loss_values, of_losses);
  if (!std::isfinite(of_losses.sum_of_squares)) all_losses.require_finite(added_ + 1, "loss");
  const double sum_of_squares = store_weights(weights, parts);

  const float* row = row_of(0, added_);
  if (added_ > 0 && !options_.vouches_for_steps && !parts.tensors.changed() &&
      std::equal(row, row + plan_.weight_columns, row_of(0, added_ - 1))) {
    ++facts_.unchanged_iterates;
    return;
  }
  parts.tensors.keep(sum_of_squares);
  store_losses(loss_values, parts);
  ++added_;
}

void Recorder::require_same_counts(size_t parameters, size_t losses) const {
  if (parameters != facts_.parameters) {
    refuse(
        "step {}: found {} parameters, expected {} as at the earlier steps; if layers are frozen "
        "or unfrozen on the way, add the model's state_dict()",
        added_ + 1, parameters, facts_.parameters);
  }
  if (losses != facts_.loss_samples) {
    refuse(
        "step {}: found {} losses, expected {} as at the earlier steps; give those of one fixed "
        "set of samples",
        added_ + 1, losses, facts_.loss_samples);
  }
}

double Recorder::store_weights(const Concatenation& weights, Parts& parts) {
  const Sketch* sketch = parts.sketch ? &*parts.sketch : nullptr;
  float* row = row_of(0, added_);
  // Slices depend on the model alone, so threads change no bit.
  const size_t blocks = divide_up(weights.size(), Sketch::kBlock);
  const size_t slices = std::clamp<size_t>(blocks / 512, 1, 16);
  std::vector<double> squares(slices);
  const size_t sum_length = sketch != nullptr ? sketch->sum_length() : 0;
  std::vector<double> sums(slices * sum_length);
  parallel_for(slices, execution_, "", [&](size_t slice) {
    std::array<float, Sketch::kBlock> buffer;
    WeightSummary total;
    for (size_t block = blocks * slice / slices; block < blocks * (slice + 1) / slices; ++block) {
      const size_t first = block * Sketch::kBlock;
      const auto values = weights.peek(
          first, std::span(buffer).first(std::min(buffer.size(), weights.size() - first)));
      // A short block goes straight into the total, since stored norms were added in that order.
      const bool is_full = values.size() == buffer.size();
      WeightSummary own;
      WeightSummary& summary = is_full ? own : total;
      if (sketch != nullptr) {
        sketch->add_block(block, values, summary, std::span(sums).subspan(slice * sum_length));
      } else {
        absorb_weights(values, summary);
        std::ranges::copy(values, row + first);
      }
      total.sum_of_squares += own.sum_of_squares;
      parts.tensors.observe(block, values, is_full ? &own : nullptr);
    }
    squares[slice] = total.sum_of_squares;
  });
  const double sum_of_squares = std::accumulate(squares.begin(), squares.end(), 0.0);
  if (!std::isfinite(sum_of_squares)) weights.require_finite(added_ + 1, "parameter");

  if (sketch != nullptr) {
    // The first iterate is subtracted in double: in float32 its size would swamp the steps.
    const std::vector<double> folded = sketch->fold(sums);
    if (added_ == 0) first_sketch_ = folded;
    std::ranges::transform(folded, first_sketch_, row, [](double now, double first) {
      return static_cast<float>(now - first);
    });
  }
  return sum_of_squares;
}

void Recorder::store_losses(std::span<const float> losses, Parts& parts) {
  if (!options_.vouches_for_steps) parts.loss_probe.add(losses);
  if (parts.loss_subset) {
    parts.loss_subset->add(losses,
                           [&](size_t slot, size_t iterate) { return row_of(1 + slot, iterate); });
  } else {
    std::ranges::copy(losses, row_of(1, added_));
  }
}

size_t Recorder::columns_of(size_t ring) const {
  return ring == 0 ? plan_.weight_columns : plan_.loss_columns;
}

float* Recorder::start_of(size_t ring) const {
  const size_t columns = ring == 0 ? 0 : plan_.weight_columns + (ring - 1) * plan_.loss_columns;
  return rows_.get() + columns * (options_.iterates + 1);
}

float* Recorder::row_of(size_t ring, size_t iterate) const {
  return start_of(ring) + (iterate - first_iterate_) % (options_.iterates + 1) * columns_of(ring);
}

Recording Recorder::recording() {
  if (added_ == 0 || !parts_) refuse("the recorder is empty; add some steps first");
  const Parts& parts = *parts_;
  const size_t oldest = added_ - size();
  for (size_t ring = 0; ring <= plan_.loss_slots; ++ring)
    std::rotate(start_of(ring), row_of(ring, oldest), start_of(ring + 1));
  first_iterate_ = oldest;

  const auto view = [&](size_t ring) {
    const size_t columns = columns_of(ring);
    return MatrixView::row_major(start_of(ring), ElementType::kFloat32, columns > 0 ? size() : 0,
                                 columns, rows_);
  };
  Recording recording = facts_;
  recording.weights = view(0);
  recording.losses = view(1);
  if (const auto& subset = parts.loss_subset) {
    recording.losses = subset->whole_rows();
    if (recording.losses.rows == 0) {
      recording.losses = view(1 + subset->slot());
      recording.certain_losses = subset->certain();
    }
    recording.loss_columns = recording.losses.columns;
  }
  parts.tensors.describe(recording);
  parts.loss_probe.describe(recording);
  return recording;
}

}  // namespace phdim
