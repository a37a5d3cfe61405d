#pragma once

#include <c10/core/Device.h>

#include <string>

#include "phdim/run/settings.hpp"

namespace phdim {

// The GPUs that a run may use: none for device = "cpu". Where there is none it refuses "cuda",
// and also "auto" in a Slurm job that was given one.
size_t usable_gpus(const RunSettings& settings);

// Chooses the device, and sets LibTorch's threads, precision and determinism.
c10::Device prepare_device(const RunSettings& settings);

bool cudnn_is_deterministic();
std::string torch_version();

}  // namespace phdim
