// A recording on disk is a safetensors file; docs/formats.md describes it.
#pragma once

#include <filesystem>

#include "phdim/core/recording.hpp"

namespace phdim {

void save_recording(const std::filesystem::path& path, const Recording& recording);
Recording open_recording(const std::filesystem::path& path);

}  // namespace phdim
