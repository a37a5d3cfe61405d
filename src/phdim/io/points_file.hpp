#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

// One point a row, from .npy (mapped, not copied) or delimited text. `names` receives those of the
// columns, if the file has any.
MatrixView read_points(const std::filesystem::path& path,
                       std::vector<std::string>* names = nullptr);

}  // namespace phdim
