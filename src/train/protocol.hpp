#pragma once

#include <filesystem>

#include "phdim/core/execution.hpp"
#include "train/data/dataset.hpp"

namespace phdim {

// One run by the paper's protocol: train until the stopping rule holds, record further steps, and
// measure them. Returns the result, and leaves the weights and checkpoints beside `result_path`.
Json train_and_measure(const Json& settings, Dataset dataset,
                       const std::filesystem::path& result_path, const Execution& execution);

}  // namespace phdim
