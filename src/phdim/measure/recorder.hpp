#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/core/recording.hpp"
#include "phdim/measure/sketch.hpp"

namespace phdim {

struct RecorderOptions {
  size_t iterates = 5000;      // the latest this many are kept
  double memory_budget = 4e9;  // bytes; a larger trajectory is sketched
  size_t train_samples = 0;    // if 0, the number of losses
  uint64_t seed = 0;
  // A trajectory within the budget but larger than `resident_bytes` lies in a scratch file. That
  // changes no result. The defaults are most of the free memory, and the temporary folder.
  std::optional<double> resident_bytes;
  std::filesystem::path scratch_folder;
};

// How many values of each iterate a recorder keeps.
struct RecordingPlan {
  size_t weight_columns = 0;
  size_t loss_columns = 0;
  double bytes = 0;

  static RecordingPlan make(size_t parameters, size_t losses, size_t iterates,
                            double memory_budget);
};

// Collects a training trajectory, step by step. It is exact while that fits the memory budget.
// Beyond it, the weights are sketched and a fixed subset of the losses is kept.
class Recorder {
 public:
  explicit Recorder(RecorderOptions options = {}, const Execution& execution = {});

  // Adds one iterate: the tensors of `parameters` one after another, and the losses of one fixed
  // set of samples. A changed count or a value that is not finite is refused, and earlier steps
  // stay.
  void add(std::span<const MatrixView> parameters, const MatrixView& losses = {});

  [[nodiscard]] size_t size() const { return std::min(added_, options_.iterates); }

  // The kept iterates, oldest first. The views are good until the next add().
  Recording recording();

 private:
  void begin(size_t parameters, size_t losses);
  WeightSummary store_weights(std::span<const MatrixView> parameters, float* row);
  void store_losses(const MatrixView& losses, float* row) const;

  RecorderOptions options_;
  Execution execution_;
  Recording facts_;
  std::optional<Sketch> sketch_;
  std::vector<double> first_sketch_;
  std::vector<uint32_t> loss_subset_;
  // A ring of iterates + 1 rows: a step is written to the spare row, and kept only if it is sound.
  std::shared_ptr<float> rows_;
  size_t stride_ = 0;
  size_t next_row_ = 0;
  size_t added_ = 0;
};

}  // namespace phdim
