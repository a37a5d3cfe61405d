#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

// Several tensors read as one vector, block by block. They must outlive it.
class Concatenation {
 public:
  explicit Concatenation(std::span<const MatrixView> tensors);

  [[nodiscard]] size_t size() const { return size_; }

  // The values from `first` on, in place where they lie together as float32, else in `buffer`.
  [[nodiscard]] std::span<const float> peek(size_t first, std::span<float> buffer) const;

  // Throws NotFinite for the first value that is not finite, if there is one.
  void require_finite(size_t step, std::string_view kind) const;

 private:
  std::span<const MatrixView> tensors_;
  std::vector<size_t> ends_;
  size_t size_ = 0;
};

}  // namespace phdim
