#include "phdim/io/checkpoints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/checkpoint_order.hpp"
#include "phdim/io/npy.hpp"
#include "phdim/io/safetensors.hpp"

namespace phdim {

namespace fs = std::filesystem;

namespace {

using Files = std::map<std::string, std::vector<fs::path>>;
using Tensors = std::map<std::string, Array>;

// As in model-00002-of-00003.safetensors.
const std::regex& shard_pattern() {
  static const std::regex pattern(R"(-\d{5}-of-(\d{5})(?=\.safetensors$))");
  return pattern;
}

// The files that phdim reads in one folder. Shards go under the name that the whole would have.
Files readable_files(const fs::path& folder) {
  Files files;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.filename();
    const bool readable = entry.extension() == ".safetensors" || entry.extension() == ".npy";
    if (readable && !name.starts_with('.') && !fs::is_directory(entry))
      files[std::regex_replace(name, shard_pattern(), "")].push_back(entry);
  }
  return files;
}

Files find_checkpoints(const fs::path& folder) {
  Files files = readable_files(folder);
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.filename();
    std::error_code error;  // a folder that cannot be searched holds no checkpoint of the user's
    if (name.starts_with('.') || !fs::is_directory(entry, error) ||
        fs::directory_iterator(entry, error) == fs::directory_iterator())
      continue;
    const Files inside = readable_files(entry);
    const auto model = inside.find("model.safetensors");
    if (model != inside.end()) files[name] = model->second;
  }
  if (files.empty()) refuse("found no .safetensors or .npy checkpoints in this folder");
  return files;
}

// A subfolder that is named like the checkpoints is one too, and must not be passed over.
void refuse_unreadable(const fs::path& folder, const Files& files) {
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.filename();
    if (!files.contains(name) && differ_only_in_numbers(name, files.begin()->first))
      refuse("'{}' holds no model.safetensors, nor shards of it, as the other checkpoints do",
             name);
  }
}

void require_all_shards(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    const std::string name = file.filename();
    std::smatch match;
    const size_t expected =
        std::regex_search(name, match, shard_pattern()) ? std::stoul(match.str(1)) : 1;
    if (files.size() != expected)
      refuse("{}: found {} of this checkpoint, expected {}", file.string(),
             count_of(files.size(), "file"), expected);
  }
}

Tensors read_tensors(const std::vector<fs::path>& files) {
  require_all_shards(files);
  Tensors tensors;
  for (const fs::path& file : files) {
    const Bytes bytes = read_file(file);
    at_place(file.string(), [&] {
      Tensors own = file.extension() == ".npy" ? Tensors{{"array", parse_npy(bytes)}}
                                               : parse_safetensors(bytes).tensors;
      tensors.merge(own);
      if (!own.empty()) refuse("another shard has '{}' too", printable(own.begin()->first));
    });
  }
  return tensors;
}

std::string layout_of(const Tensors& tensors) {
  std::string layout;
  for (const auto& [name, array] : tensors) {
    layout += fmt::format("{} ({}){}\n", name, fmt::join(array.shape, ", "),
                          array.fortran_order ? " in Fortran order" : "");
  }
  return layout;
}

// A file cannot say that two tensors are one, but only tied ones stay equal as they are trained.
std::set<std::string> tied_copies(const Tensors& first, const Tensors& last) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  std::set<std::string> copies;
  for (const auto& [name, array] : last) {
    const auto earlier = first.find(name);
    // Biases that start at zero can stay equal too, as the two of a recurrent layer do.
    if (earlier == first.end() || array.shape.size() < 2) continue;
    const std::pair ends(array.bytes(), earlier->second.bytes());
    if (ends.first != ends.second && !seen.insert(ends).second) copies.insert(name);
  }
  return copies;
}

}  // namespace

bool is_shard(const fs::path& file) {
  const std::string name = file.filename();
  std::smatch match;
  return std::regex_search(name, match, shard_pattern()) && std::stoul(match.str(1)) > 1;
}

CheckpointFolder::CheckpointFolder(fs::path folder) : folder_(std::move(folder)) {
  at_place(folder_.string(), [&] {
    files_ = find_checkpoints(folder_);
    refuse_unreadable(folder_, files_);
    std::vector<std::string> names;
    for (const auto& checkpoint : files_) names.push_back(checkpoint.first);
    CheckpointOrder order = order_checkpoints(names);
    order_ = std::move(order.names);
    notes_ = std::move(order.notes);
  });
  const Tensors first = read_tensors(files_.at(order_.front()));
  layout_ = layout_of(first);
  copies_ = tied_copies(first, read_tensors(files_.at(order_.back())));
  for (const std::string& name : copies_)
    notes_.push_back(
        fmt::format("'{}' is tied to another tensor, and counts once.", printable(name)));
}

std::vector<NamedTensor> CheckpointFolder::read(size_t index) const {
  const Tensors all = read_tensors(files_.at(order_[index]));
  if (layout_of(all) != layout_)
    refuse("{}: the names or shapes of its tensors differ from those of {}", path(index).string(),
           path(0).string());
  std::vector<NamedTensor> tensors;
  for (const auto& [name, array] : all) {
    if (!copies_.contains(name)) tensors.push_back({name, array.flat()});
  }
  return tensors;
}

}  // namespace phdim
