#include "phdim/measure/recorder.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/machine.hpp"
#include "phdim/core/pages.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// Several tensors read as one vector, block by block.
class Concatenation {
 public:
  explicit Concatenation(std::span<const MatrixView> tensors) : tensors_(tensors) {
    for (const MatrixView& tensor : tensors) ends_.push_back(size_ += tensor.rows * tensor.columns);
  }

  [[nodiscard]] size_t size() const { return size_; }

  // The values from `first` on, in place where they lie together as float32, else in `buffer`.
  [[nodiscard]] std::span<const float> peek(size_t first, std::span<float> buffer) const {
    for (size_t done = 0; done < buffer.size();) {
      const auto end = std::ranges::upper_bound(ends_, first + done);
      const MatrixView& tensor = tensors_[end - ends_.begin()];
      const size_t offset = first + done - (*end - tensor.rows * tensor.columns);
      const size_t column = offset % tensor.columns;
      const std::span<float> piece =
          buffer.subspan(done, std::min(buffer.size() - done, tensor.columns - column));
      const float* values = peek_weights(tensor, offset / tensor.columns, column, piece);
      if (piece.size() == buffer.size()) return {values, piece.size()};
      if (values != piece.data()) std::copy_n(values, piece.size(), piece.data());
      done += piece.size();
    }
    return buffer;
  }

  // Refuses the first value that is not finite, if there is one.
  void require_finite(size_t step, std::string_view kind) const {
    std::array<float, Sketch::kBlock> buffer{};
    for (size_t first = 0; first < size_; first += buffer.size()) {
      const auto values =
          peek(first, std::span(buffer).first(std::min(buffer.size(), size_ - first)));
      const auto bad =
          std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
      if (bad != values.end())
        throw NotFinite(fmt::format("step {}: {} {} is {}, expected a finite number", step, kind,
                                    first + (bad - values.begin()) + 1, *bad));
    }
  }

 private:
  std::span<const MatrixView> tensors_;
  std::vector<size_t> ends_;
  size_t size_ = 0;
};

// Judged from the values, since 16-bit weights are often widened before they are handed over.
int significant_bits(uint32_t union_of_bits) {
  const int used = 24 - std::min(std::countr_zero(union_of_bits), 23);
  if (used > 11) return 24;
  return used > 8 ? 11 : 8;
}

}  // namespace

RecordingPlan RecordingPlan::make(size_t parameters, size_t losses, size_t iterates,
                                  double memory_budget) {
  // With 5,000 iterates, the largest sketch and subset take 0.5 GB. The smallest are kept whatever
  // the budget, since fewer columns would cost more than 2% of a dimension.
  constexpr double kFewestColumns = Sketch::kBlock;
  constexpr double kMostSketchColumns = 8192;
  constexpr double kMostSubsetColumns = 16384;
  const double column_bytes = sizeof(float) * static_cast<double>(iterates);
  const double room = memory_budget / column_bytes;
  const auto at_most = [&](size_t count, double share, double most) {
    return std::min(count, static_cast<size_t>(std::clamp(share, kFewestColumns, most)) / 64 * 64);
  };
  RecordingPlan plan{parameters, losses};
  if (static_cast<double>(parameters + losses) > room) {
    plan.loss_columns = at_most(losses, room / 2, kMostSubsetColumns);
    const double left = room - static_cast<double>(plan.loss_columns);
    if (static_cast<double>(parameters) > left)
      plan.weight_columns = at_most(parameters, left, kMostSketchColumns);
  }
  plan.bytes = column_bytes * static_cast<double>(plan.weight_columns + plan.loss_columns);
  return plan;
}

Recorder::Recorder(RecorderOptions options, const Execution& execution)
    : options_(std::move(options)), execution_(execution.silent()) {
  if (options_.iterates < 1 || options_.iterates > limits::kPoints)
    refuse("iterates is {}, expected 1 to {}", options_.iterates, limits::kPoints);
  if (!(options_.memory_budget > 0))
    refuse("memory_budget is {}, expected a positive number of bytes", options_.memory_budget);
}

void Recorder::begin(size_t parameters, size_t losses) {
  if (parameters == 0) refuse("step 1: found no parameters to record");
  const auto plan =
      RecordingPlan::make(parameters, losses, options_.iterates, options_.memory_budget);
  facts_ = {.parameters = parameters,
            .weight_columns = plan.weight_columns,
            .loss_samples = losses,
            .loss_columns = plan.loss_columns,
            .train_samples = options_.train_samples > 0 ? options_.train_samples : losses,
            .significant_bits = 0};
  const Random stream(options_.seed);
  sketch_.reset();
  if (facts_.sketched()) sketch_.emplace(plan.weight_columns, stream.split("sketch"));
  loss_subset_ = stream.split("losses").subset(losses, plan.loss_columns);

  stride_ = plan.weight_columns + plan.loss_columns;
  const size_t bytes = sizeof(float) * stride_ * (options_.iterates + 1);
  const bool resident =
      plan.bytes <= options_.resident_bytes.value_or(0.8 * static_cast<double>(available_memory()));
  const auto folder = [&] {
    return options_.scratch_folder.empty() ? std::filesystem::temp_directory_path()
                                           : options_.scratch_folder;
  };
  rows_ = std::static_pointer_cast<float>(resident ? allocate_pages(bytes)
                                                   : allocate_scratch_pages(bytes, folder()));
}

void Recorder::add(std::span<const MatrixView> parameters, const MatrixView& losses) {
  const size_t parameter_count = Concatenation(parameters).size();
  const size_t loss_count = losses.rows * losses.columns;
  if (added_ == 0) begin(parameter_count, loss_count);
  if (parameter_count != facts_.parameters) {
    refuse("step {}: found {} parameters, expected {} as at the earlier steps", added_ + 1,
           parameter_count, facts_.parameters);
  }
  if (loss_count != facts_.loss_samples) {
    refuse(
        "step {}: found {} losses, expected {} as at the earlier steps; give those of one fixed "
        "set of samples",
        added_ + 1, loss_count, facts_.loss_samples);
  }
  float* row = rows_.get() + next_row_ * stride_;
  store_losses(losses, row + facts_.weight_columns);
  const WeightSummary summary = store_weights(parameters, row);
  facts_.weight_norm = std::sqrt(summary.sum_of_squares);
  facts_.significant_bits = std::max(facts_.significant_bits, significant_bits(summary.bits));
  next_row_ = (next_row_ + 1) % (options_.iterates + 1);
  ++added_;
}

WeightSummary Recorder::store_weights(std::span<const MatrixView> parameters, float* row) {
  const Concatenation weights(parameters);
  // Slices depend on the model alone, so threads change no bit.
  const size_t blocks = divide_up(weights.size(), Sketch::kBlock);
  const size_t slices = std::clamp<size_t>(blocks / 512, 1, 16);
  std::vector<WeightSummary> summaries(slices);
  const size_t sum_length = sketch_ ? sketch_->sum_length() : 0;
  std::vector<double> sums(slices * sum_length);
  parallel_for(slices, execution_, "", [&](size_t slice) {
    std::array<float, Sketch::kBlock> buffer;
    WeightSummary summary;
    for (size_t block = blocks * slice / slices; block < blocks * (slice + 1) / slices; ++block) {
      const size_t first = block * Sketch::kBlock;
      const auto values = weights.peek(
          first, std::span(buffer).first(std::min(buffer.size(), weights.size() - first)));
      if (sketch_) {
        sketch_->add_block(block, values, summary, std::span(sums).subspan(slice * sum_length));
      } else {
        absorb_weights(values, summary);
        std::ranges::copy(values, row + first);
      }
    }
    summaries[slice] = summary;
  });
  WeightSummary total;
  for (const WeightSummary& summary : summaries)
    total = {total.sum_of_squares + summary.sum_of_squares, total.bits | summary.bits};
  if (!std::isfinite(total.sum_of_squares)) weights.require_finite(added_ + 1, "parameter");

  if (sketch_) {
    // The first iterate is subtracted in double: in float32 its size would swamp the steps.
    const std::vector<double> folded = sketch_->fold(sums);
    if (added_ == 0) first_sketch_ = folded;
    std::ranges::transform(folded, first_sketch_, row, [](double now, double first) {
      return static_cast<float>(now - first);
    });
  }
  return total;
}

void Recorder::store_losses(const MatrixView& losses, float* row) const {
  const Concatenation all(std::span(&losses, 1));
  all.require_finite(added_ + 1, "loss");
  std::vector<float> buffer(all.size());
  const auto values = all.peek(0, buffer);
  std::ranges::transform(loss_subset_, row, [&](uint32_t sample) { return values[sample]; });
}

Recording Recorder::recording() {
  if (added_ == 0) refuse("the recorder is empty; add some steps first");
  if (next_row_ != size()) {  // the ring has wrapped, and the oldest row follows the spare one
    float* start = rows_.get();
    std::rotate(start, start + (next_row_ + 1) * stride_,
                start + (options_.iterates + 1) * stride_);
    next_row_ = size();
  }
  const auto view = [&](size_t first, size_t columns) {
    MatrixView matrix = MatrixView::row_major(rows_.get() + first, ElementType::kFloat32,
                                              columns > 0 ? size() : 0, columns, rows_);
    matrix.row_stride = static_cast<ptrdiff_t>(stride_ * sizeof(float));
    return matrix;
  };
  Recording recording = facts_;
  recording.weights = view(0, facts_.weight_columns);
  recording.losses = view(facts_.weight_columns, facts_.loss_columns);
  return recording;
}

}  // namespace phdim
