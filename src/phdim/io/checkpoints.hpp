#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "phdim/core/named_tensor.hpp"

namespace phdim {

// Whether its name is that of one part of several, as model-00002-of-00003.safetensors is.
bool is_shard(const std::filesystem::path& file);

// A folder of checkpoints at even steps, one iterate each. A checkpoint is a .safetensors or .npy
// file, the shards of one, or a subfolder that holds the model, as Hugging Face's Trainer writes
// it.
class CheckpointFolder {
 public:
  // Refuses a folder of which some checkpoints cannot be read or ordered.
  explicit CheckpointFolder(std::filesystem::path folder);

  [[nodiscard]] size_t size() const { return order_.size(); }
  [[nodiscard]] std::filesystem::path path(size_t index) const { return folder_ / order_[index]; }
  // Its tensors by name, each as one row. Of tied ones that were saved as copies, the first alone.
  [[nodiscard]] std::vector<NamedTensor> read(size_t index) const;
  // On what was left out.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  std::filesystem::path folder_;
  std::map<std::string, std::vector<std::filesystem::path>> files_;  // of each checkpoint
  std::vector<std::string> order_;
  std::string layout_;  // names and shapes, which all checkpoints must share
  std::set<std::string> copies_;
  std::vector<std::string> notes_;
};

}  // namespace phdim
