// A recording on disk is a safetensors file; docs/formats.md describes it.
#pragma once

#include <filesystem>

#include "phdim/core/recording.hpp"

namespace phdim {

void save_recording(const std::filesystem::path& path, const Recording& recording);
Recording open_recording(const std::filesystem::path& path);

// Whether a file begins as safetensors do, whatever its name.
bool is_recording_file(const std::filesystem::path& path);
// Whether it is a safetensors file that phdim did not record.
bool is_model_file(const std::filesystem::path& path);

}  // namespace phdim
