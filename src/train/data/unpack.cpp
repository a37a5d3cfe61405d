#include "train/data/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

Files unpack(const Bytes& packed, const std::string& own_name,
             const std::function<bool(const std::string&)>& wanted) {
  const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                      archive_read_free);
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_format_tar,
                             archive_read_support_format_zip, archive_read_support_format_raw}) {
    support(reader.get());
  }
  const auto checked = [&](auto status) {
    const char* cause = status < 0 ? archive_error_string(reader.get()) : nullptr;
    if (status < 0)
      refuse("the file is cut short or damaged ({})", printable(cause == nullptr ? "" : cause));
    return status;
  };
  checked(archive_read_open_memory(reader.get(), packed.view.data(), packed.view.size()));

  Files files;
  size_t total = 0;
  const auto require_within_limit = [&](size_t more) {
    if (more > limits::kUnpackedBytes - total)
      refuse("it unpacks to more than the limit of {}", format_bytes(limits::kUnpackedBytes));
  };
  std::string piece(size_t{1} << 20, '\0');
  for (archive_entry* entry = nullptr;
       checked(archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    const char* path = archive_entry_pathname(entry);
    const bool is_raw = archive_format(reader.get()) == ARCHIVE_FORMAT_RAW;
    const std::string name =
        is_raw || path == nullptr ? own_name : std::filesystem::path(path).filename().string();
    const bool keep = wanted(name);
    if (is_raw && !keep) break;
    require_within_limit(static_cast<size_t>(archive_entry_size(entry)));
    std::string contents;
    while (const auto count = static_cast<size_t>(
               checked(archive_read_data(reader.get(), piece.data(), piece.size())))) {
      require_within_limit(count);
      total += count;
      if (keep) contents.append(piece, 0, count);
    }
    if (keep) files[name] = Bytes::owning(std::move(contents));
  }
  return files;
}

}  // namespace phdim
