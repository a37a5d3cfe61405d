#include "phdim/io/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "phdim/core/error.hpp"
#include "phdim/core/machine.hpp"
#include "phdim/core/pages.hpp"

namespace phdim {

namespace fs = std::filesystem;

Bytes Bytes::owning(std::string contents) {
  auto kept = std::make_shared<const std::string>(std::move(contents));
  return {*kept, kept};
}

Bytes read_file(const fs::path& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0)
    refuse("{}: {}", path.string(), std::strerror(errno));
  if (S_ISDIR(status.st_mode)) refuse("{}: found a folder, expected a file", path.string());
  if (S_ISREG(status.st_mode)) {
    const auto size = static_cast<size_t>(status.st_size);
    const auto pages = map_pages(size, PROT_READ, MAP_PRIVATE, file.get());
    return {{static_cast<const char*>(pages.get()), size}, pages};
  }
  std::string contents(size_t{1} << 16, '\0');
  size_t size = 0;
  while (const ssize_t count = read(file.get(), contents.data() + size, contents.size() - size)) {
    if (count < 0) fail_with_errno("cannot read {}", path.string());
    size += static_cast<size_t>(count);
    if (size < contents.size()) continue;
    require_memory(2.0 * static_cast<double>(size), "reading " + path.string());
    contents.resize(2 * size);
  }
  contents.resize(size);
  return Bytes::owning(std::move(contents));
}

std::string_view as_text(std::string_view bytes) {
  const size_t bad = std::min(utf8::find_invalid(bytes), bytes.find('\0'));
  if (bad != std::string_view::npos) {
    refuse("line {}: found the byte 0x{:02x}, expected UTF-8 text; save the file as UTF-8",
           1 + std::count(bytes.begin(), bytes.begin() + bad, '\n'),
           static_cast<unsigned char>(bytes[bad]));
  }
  return utf8::starts_with_bom(bytes) ? bytes.substr(3) : bytes;
}

void write_file(const fs::path& path, std::span<const std::string_view> pieces) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  // Renaming would replace a device, a pipe or a link, rather than write to it.
  const bool in_place = fs::is_other(path);
  const fs::path target = in_place ? path : fs::weakly_canonical(path);
  const fs::path written =
      in_place
          ? path
          : fs::path(fmt::format("{}.{:08x}.partial", target.string(), std::random_device()()));
  try {
    const Descriptor file(open(written.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file.is_open()) fail_with_errno("cannot write {}", path.string());
    for (std::string_view piece : pieces) {
      while (!piece.empty()) {
        const ssize_t count = write(file.get(), piece.data(), piece.size());
        if (count < 0) fail_with_errno("cannot write {}", path.string());
        piece.remove_prefix(static_cast<size_t>(count));
      }
    }
    if (in_place) return;
    if (fsync(file.get()) != 0 || rename(written.c_str(), target.c_str()) != 0)
      fail_with_errno("cannot write {}", path.string());
  } catch (...) {
    if (!in_place) unlink(written.c_str());
    throw;
  }
}

void write_file(const fs::path& path, std::string_view contents) {
  write_file(path, std::span(&contents, 1));
}

}  // namespace phdim
