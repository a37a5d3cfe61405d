#pragma once

#include <filesystem>

#include "train/data/samples.hpp"

namespace phdim {

// The user's own data: a table with a `target` column, or a folder with x.npy and y.npy, or with
// x_train.npy, y_train.npy, x_test.npy and y_test.npy.
RawData read_own(const RunSettings& settings, const std::filesystem::path& path);

}  // namespace phdim
