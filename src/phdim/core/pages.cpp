#include "phdim/core/pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

std::shared_ptr<void> map_pages(size_t bytes, int protection, int flags, int descriptor) {
  if (bytes == 0) return nullptr;
  void* start = mmap(nullptr, bytes, protection, flags, descriptor, 0);
  if (start == MAP_FAILED)
    fail_with_errno("cannot map {}", format_bytes(static_cast<double>(bytes)));
  return {start, [bytes](void* pages) { munmap(pages, bytes); }};
}

std::shared_ptr<void> allocate_pages(size_t bytes) {
  auto pages = map_pages(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  // Kernels read short pieces of thousands of rows; with small pages each piece misses the TLB.
  if (pages) madvise(pages.get(), bytes, MADV_HUGEPAGE);
  return pages;
}

std::shared_ptr<void> allocate_scratch_pages(size_t bytes, const std::filesystem::path& folder) {
  if (bytes == 0) return nullptr;
  std::string name = folder / "phdim-scratch-XXXXXX";
  const Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (!file.is_open()) fail_with_errno("cannot make a scratch file in {}", folder.string());
  unlink(name.c_str());
  // Reserved now, because a full disk would otherwise arrive later as SIGBUS.
  errno = posix_fallocate(file.get(), 0, static_cast<off_t>(bytes));
  if (errno != 0)
    fail_with_errno("cannot reserve {} in {}", format_bytes(static_cast<double>(bytes)),
                    folder.string());
  return map_pages(bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get());
}

}  // namespace phdim
