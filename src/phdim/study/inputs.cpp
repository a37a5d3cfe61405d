#include "phdim/study/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "phdim/core/random.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// The file itself, or those in a folder but for hidden ones and Python's caches.
std::vector<fs::path> files_at(const fs::path& path, const Inputs& inputs) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> files;
  const auto options = fs::directory_options::follow_directory_symlink |
                       fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(path, options); entry != fs::end(entry); ++entry) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || name == "__pycache__" || inputs.ignores(entry->path())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file()) {
      files.push_back(entry->path());
    }
  }
  std::ranges::sort(files);
  return files;
}

Random with_size_and_time(Random hash, const fs::path& file) {
  std::error_code absent;
  const auto time = fs::last_write_time(file, absent).time_since_epoch().count();
  return hash.split(fs::file_size(file, absent)).split(static_cast<uint64_t>(time));
}

// It is read, not mapped: an editor may cut the file short at any moment.
Random with_contents(Random hash, const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string piece(size_t{1} << 16, '\0');
  while (stream) {
    stream.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    hash = hash.split(std::string_view(piece).substr(0, stream.gcount()));
  }
  return hash;
}

std::string hash_of(const std::vector<fs::path>& files, const fs::path& top,
                    Random (*add)(Random, const fs::path&)) {
  Random hash(0);
  for (const fs::path& file : files)
    hash = add(hash.split(file.lexically_relative(top).native()), file);
  return fmt::format("{:016x}", hash.bits());
}

}  // namespace

bool Inputs::ignores(const fs::path& path) const {
  return std::ranges::any_of(ignored, [&](const std::string& at) { return is_within(path, at); });
}

void Inputs::refresh(const fs::path& folder) {
  if (files.empty()) return;
  const fs::path top = fs::weakly_canonical(folder);
  for (Input& input : files) {
    const fs::path path = (top / input.name).lexically_normal();
    const std::vector<fs::path> found = files_at(path, *this);
    const std::string signature = hash_of(found, path, with_size_and_time);
    if (signature == input.signature) continue;
    input.signature = signature;
    input.version = hash_of(found, path, with_contents);
  }
}

FileVersions Inputs::versions() const {
  FileVersions versions;
  for (const Input& input : files) versions[input.name] = input.version;
  return versions;
}

std::vector<std::string> changed_inputs(const Inputs& before, const Inputs& after) {
  std::vector<std::string> names;
  for (size_t index = 0; index < before.files.size(); ++index) {
    const Input& then = before.files[index];
    const Input& now = after.files.at(index);
    if (then.guessed ? then.signature != now.signature : then.version != now.version)
      names.push_back(then.name);
  }
  return names;
}

std::vector<std::string> edited_inputs(const Inputs& planned, const Inputs& now) {
  const Stamp present{now.versions()};
  std::vector<std::string> names;
  for (const Input& input : planned.files) {
    if (!input.guessed && !present.agrees_with(input.name, input.version))
      names.push_back(input.name);
  }
  return names;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path way = path.lexically_relative(folder);
  return !way.empty() && *way.begin() != "..";
}

}  // namespace phdim
