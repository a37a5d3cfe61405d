// The rule of ownership: phdim replaces only what it wrote, or the one file that the user named.
#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

namespace phdim {

// Contents by file name.
using NamedContents = std::map<std::string, std::string>;

// A folder that phdim may share with the user. A hidden list in it has the name and checksum of
// each file that phdim wrote there, so a file that the user has edited since is the user's.
class OwnFiles {
 public:
  // `inputs` are never phdim's to replace, whoever wrote them.
  OwnFiles(std::filesystem::path folder, std::span<const std::filesystem::path> inputs);

  [[nodiscard]] bool has_list() const;
  // Whether writing `files` would replace nothing of the user's.
  [[nodiscard]] bool has_room_for(const NamedContents& files) const;
  // Writes `files`, and removes phdim's earlier ones that are not among them.
  void replace_with(const NamedContents& files) const;

 private:
  using Checksums = std::multimap<std::string, std::string>;

  [[nodiscard]] bool is_own(const std::string& name) const;
  void write_list(const Checksums& checksums) const;

  std::filesystem::path folder_;
  std::span<const std::filesystem::path> inputs_;
  Checksums listed_;
};

// Whether `path` is one of `inputs`, under any name.
bool is_among(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs);

// A new, empty folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace phdim
