#pragma once

#include <filesystem>

#include "phdim/core/matrix.hpp"

namespace phdim {

// One point a row, from .npy (mapped, not copied) or delimited text.
MatrixView read_points(const std::filesystem::path& path);

}  // namespace phdim
