#pragma once

#include <c10/core/Device.h>

#include <string>

#include "phdim/run/settings.hpp"

namespace phdim {

// The GPUs that a run may use: none for device = "cpu". Refuses "cuda" where there is none.
size_t usable_gpus(const RunSettings& settings);

// Chooses the device, and sets LibTorch's threads and precision.
c10::Device prepare_device(const RunSettings& settings);

std::string torch_version();

}  // namespace phdim
