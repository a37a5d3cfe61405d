#pragma once

#include "phdim/core/execution.hpp"
#include "train/data/unpack.hpp"

namespace phdim {

// The files of an official data set, by their official names. It looks in `data_dir` (if given),
// among the system's data sets and in the user's cache, and else downloads them into the cache.
Files official_files(const std::string& dataset, const std::filesystem::path& data_dir,
                     const Execution& execution);

}  // namespace phdim
