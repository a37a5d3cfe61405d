#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/core/recording.hpp"
#include "phdim/measure/concatenation.hpp"
#include "phdim/measure/counted_tensors.hpp"
#include "phdim/measure/loss_probe.hpp"
#include "phdim/measure/loss_subset.hpp"
#include "phdim/measure/recording_plan.hpp"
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
  // The caller vouches that each add() follows one step of the optimizer, with the losses of the
  // same samples. An unchanged iterate is then a step of length zero, and the losses go unchecked.
  bool vouches_for_steps = false;

  // Room for a part of a trajectory: in memory if all of that may be, else in a scratch file.
  [[nodiscard]] std::shared_ptr<float> allocate(size_t values, double trajectory_bytes) const;
};

// Collects a training trajectory, step by step. It is exact while that fits the memory budget.
// Beyond it, the weights are sketched and a weighted subset of the losses is kept.
class Recorder {
 public:
  explicit Recorder(RecorderOptions options = {}, const Execution& execution = {});

  // Adds one iterate: the weights among `tensors` (see CountedTensors), and the losses of one fixed
  // set of samples. Weights that have not changed, as while gradients accumulate, are no iterate.
  // A changed count is refused, a value that is not finite throws NotFinite, and earlier steps
  // stay.
  void add_named(std::span<const NamedTensor> tensors, const MatrixView& losses = {});
  void add(std::span<const MatrixView> parameters, const MatrixView& losses = {});

  [[nodiscard]] size_t size() const { return std::min(added_, options_.iterates); }

  // The kept iterates, oldest first. The views are good until the next add().
  Recording recording();

 private:
  // What follows from the sizes of the first iterate.
  struct Parts {
    CountedTensors tensors;
    LossProbe loss_probe;
    std::optional<Sketch> sketch;
    std::optional<LossSubset> loss_subset;
  };

  Parts& begin(std::span<const NamedTensor> tensors, size_t losses);
  void require_same_counts(size_t parameters, size_t losses) const;
  // Returns the sum of their squares.
  double store_weights(const Concatenation& weights, Parts& parts);
  void store_losses(std::span<const float> losses, Parts& parts);
  // Ring 0 holds the weights, and the others the slots of the losses.
  [[nodiscard]] size_t columns_of(size_t ring) const;
  [[nodiscard]] float* start_of(size_t ring) const;
  [[nodiscard]] float* row_of(size_t ring, size_t iterate) const;

  RecorderOptions options_;
  Execution execution_;
  RecordingPlan plan_;
  Recording facts_;
  std::optional<Parts> parts_;
  std::vector<double> first_sketch_;
  std::vector<float> loss_buffer_;
  // Rings of iterates + 1 rows: a step is written to the spare row, and kept only if it is sound.
  std::shared_ptr<float> rows_;
  size_t first_iterate_ = 0;  // one that has, or had, the first row
  size_t added_ = 0;
};

}  // namespace phdim
