// Large zero-filled arrays, taken from the operating system page by page as they are touched.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>

namespace phdim {

std::shared_ptr<void> allocate_pages(size_t bytes);

// The same, backed by a nameless file in `folder` that vanishes with the array or the process.
std::shared_ptr<void> allocate_scratch_pages(size_t bytes, const std::filesystem::path& folder);

// Maps `bytes` of an open file. The mapping outlives the descriptor.
std::shared_ptr<void> map_pages(size_t bytes, int protection, int flags, int descriptor);

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.number_) { other.number_ = -1; }
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

}  // namespace phdim
