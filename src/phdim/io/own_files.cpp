#include "phdim/io/own_files.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "phdim/core/error.hpp"
#include "phdim/core/random.hpp"
#include "phdim/io/file.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kListName = ".phdim-files";

std::string checksum(std::string_view contents) {
  return fmt::format("{:016x}", Random(0).split(contents).bits());
}

bool is_taken(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

}  // namespace

OwnFiles::OwnFiles(fs::path folder, std::span<const fs::path> inputs)
    : folder_(std::move(folder)), inputs_(inputs) {
  std::ifstream list(folder_ / kListName);
  std::string sum;
  std::string name;
  while (list >> sum >> name) listed_.emplace(fs::path(name).filename(), sum);
}

bool OwnFiles::has_list() const { return is_taken(folder_ / kListName); }

bool OwnFiles::is_own(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!listed_.contains(name) || !fs::is_regular_file(fs::symlink_status(path))) return false;
  const std::string sum = checksum(read_file(path).view);
  const auto [first, end] = listed_.equal_range(name);
  return !is_among(path, inputs_) &&
         std::any_of(first, end, [&](const auto& entry) { return entry.second == sum; });
}

bool OwnFiles::has_room_for(const NamedContents& files) const {
  if (is_taken(folder_) && !fs::is_directory(folder_)) return false;
  return std::ranges::all_of(files, [&](const auto& file) {
    return !is_taken(folder_ / file.first) || is_own(file.first);
  });
}

void OwnFiles::write_list(const Checksums& checksums) const {
  std::string list;
  for (const auto& [name, sum] : checksums) list += fmt::format("{} {}\n", sum, name);
  write_file(folder_ / kListName, list);
}

void OwnFiles::replace_with(const NamedContents& files) const {
  Checksums fresh;
  for (const auto& [name, contents] : files) fresh.emplace(name, checksum(contents));
  // The list has both versions for the while, so that a crash disowns no file.
  Checksums both = listed_;
  both.insert(fresh.begin(), fresh.end());
  write_list(both);
  for (const auto& [name, contents] : files) write_file(folder_ / name, contents);
  for (const auto& [name, sum] : listed_) {
    if (!files.contains(name) && is_own(name)) fs::remove(folder_ / name);
  }
  write_list(fresh);
}

bool is_among(const fs::path& path, std::span<const fs::path> inputs) {
  return std::ranges::any_of(inputs, [&](const fs::path& input) {
    std::error_code absent;
    return fs::equivalent(input, path, absent);
  });
}

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "phdim-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_with_errno("cannot make a folder like {}", name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace phdim
