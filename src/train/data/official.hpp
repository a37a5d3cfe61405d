#pragma once

#include "train/data/samples.hpp"
#include "train/data/unpack.hpp"

namespace phdim {

// Reads one of known_datasets() from its files, with the paper's means and deviations.
RawData read_official(const RunSettings& settings, const Files& files);

}  // namespace phdim
