// A folder of checkpoints, one iterate a file.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

// The .safetensors or .npy files of a folder in natural order: step-9 before step-10. A subfolder
// with a model.safetensors, as Hugging Face's Trainer writes them, counts as that file.
std::vector<std::filesystem::path> list_checkpoints(const std::filesystem::path& folder);

struct Checkpoint {
  std::vector<MatrixView> tensors;  // each as one row, by name
  std::string layout;               // names and shapes, which all of a folder's files must share
};

// The parameters of a checkpoint. Integer tensors and batch norm's running statistics are left
// out: they are buffers, which SGD does not move.
Checkpoint read_checkpoint(const std::filesystem::path& path);

}  // namespace phdim
