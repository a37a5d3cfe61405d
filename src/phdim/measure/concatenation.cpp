#include "phdim/measure/concatenation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/measure/weight_kernel.hpp"

namespace phdim {

Concatenation::Concatenation(std::span<const MatrixView> tensors) : tensors_(tensors) {
  for (const MatrixView& tensor : tensors) {
    size_ += tensor.rows * tensor.columns;
    ends_.push_back(size_);
  }
}

std::span<const float> Concatenation::peek(size_t first, std::span<float> buffer) const {
  for (size_t done = 0; done < buffer.size();) {
    const auto end = std::ranges::upper_bound(ends_, first + done);
    const MatrixView& tensor = tensors_[end - ends_.begin()];
    const size_t offset = first + done - (*end - tensor.rows * tensor.columns);
    const size_t column = offset % tensor.columns;
    const std::span<float> piece =
        buffer.subspan(done, std::min(buffer.size() - done, tensor.columns - column));
    const float* values = peek_weights(tensor, offset / tensor.columns, column, piece);
    if (piece.size() == buffer.size()) return {values, piece.size()};
    if (values != piece.data()) std::copy_n(values, piece.size(), piece.data());
    done += piece.size();
  }
  return buffer;
}

void Concatenation::require_finite(size_t step, std::string_view kind) const {
  std::array<float, 1024> buffer{};
  for (size_t first = 0; first < size_; first += buffer.size()) {
    const auto values =
        peek(first, std::span(buffer).first(std::min(buffer.size(), size_ - first)));
    const auto bad =
        std::ranges::find_if(values, [](float value) { return !std::isfinite(value); });
    if (bad != values.end())
      throw NotFinite(fmt::format("step {}: {} {} is {}, expected a finite number", step, kind,
                                  first + (bad - values.begin()) + 1, *bad));
  }
}

}  // namespace phdim
