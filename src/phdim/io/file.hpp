// Whole files in and out.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace phdim {

struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  static Bytes owning(std::string contents);
};

// Maps a file, or reads a pipe to its end.
Bytes read_file(const std::filesystem::path& path);

// Checks that bytes are UTF-8 text, and drops a byte-order mark.
std::string_view as_text(std::string_view bytes);

// Writes the pieces to a temporary file, syncs it and renames it, making folders as needed.
// After a crash or on a full disk, `path` holds all of the old contents or all of the new.
void write_file(const std::filesystem::path& path, std::span<const std::string_view> pieces);
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace phdim
