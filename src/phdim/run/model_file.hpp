#pragma once

#include <filesystem>
#include <optional>

#include "phdim/model/weights.hpp"

namespace phdim {

// The layers of a .safetensors file, in PyTorch's shapes. A file has no graph, so batch norm stays
// unfolded. `initial` is another such file, with the same layers.
Weights read_model_file(const std::filesystem::path& path,
                        const std::optional<std::filesystem::path>& initial = std::nullopt);

}  // namespace phdim
