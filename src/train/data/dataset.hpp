#pragma once

#include <filesystem>

#include "phdim/core/execution.hpp"
#include "train/data/samples.hpp"

namespace phdim {

// Standardised samples, one after another. Images have their channels last.
struct Split {
  std::vector<float> inputs;
  std::vector<float> targets;
};

struct Dataset {
  DataShape shape;
  Split train;
  Split test;
  std::string fingerprint;  // of the samples, whatever files they came in
  std::vector<std::string> notes;
};

// The split and the choice of `train_samples` are fixed: every run sees the same samples.
Dataset load_dataset(const RunSettings& settings, const std::filesystem::path& data_dir,
                     const Execution& execution = {});

}  // namespace phdim
