// The files that a trainer of the user's own depends on, and whether they have changed.
#pragma once

#include <filesystem>
#include <vector>

#include "phdim/study/stamp.hpp"

namespace phdim {

// A file, or a folder with all that is in it.
struct Input {
  std::string name;  // its path from the spec's folder, or an absolute one outside it
  // Only a string in the code or a setting names it, so it may be something that the trainer
  // writes.
  bool guessed = false;
  std::string version;    // a hash of its contents
  std::string signature;  // a hash of its size and time, which spares reading it again
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, name, guessed, version, signature)

struct Inputs {
  std::vector<Input> files;
  std::vector<std::string> ignored;  // absolute paths that never count

  [[nodiscard]] bool ignores(const std::filesystem::path& path) const;
  // Brings each version up to date. `folder` is the spec's.
  void refresh(const std::filesystem::path& folder);
  [[nodiscard]] FileVersions versions() const;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Inputs, files, ignored)

// The names of those that changed from `before` to `after`, which list the same files. For a
// guessed one any writing counts, since that is what tells an output.
std::vector<std::string> changed_inputs(const Inputs& before, const Inputs& after);

// The names of those that are certain in `planned`, and have another version in `now`.
std::vector<std::string> edited_inputs(const Inputs& planned, const Inputs& now);

// Whether `path` is `folder` or lies in it. Both are in normal form.
bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace phdim
