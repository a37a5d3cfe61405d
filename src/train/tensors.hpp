// Between phdim's arrays and LibTorch's, without copies.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <memory>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

constexpr int64_t dim(size_t size) { return static_cast<int64_t>(size); }

template <class T>
at::Tensor tensor_of(std::vector<T> values) {
  auto kept = std::make_shared<std::vector<T>>(std::move(values));
  return at::from_blob(
      kept->data(), {dim(kept->size())}, [kept](void*) {}, at::dtype<T>());
}

inline at::Tensor indices_of(const std::vector<uint32_t>& indices) {
  return tensor_of(std::vector<int64_t>(indices.begin(), indices.end()));
}

// A contiguous float32 tensor on the CPU, as one row.
inline MatrixView row_of(const at::Tensor& tensor) {
  return MatrixView::row_major(tensor.data_ptr<float>(), ElementType::kFloat32, 1,
                               static_cast<size_t>(tensor.numel()),
                               std::make_shared<at::Tensor>(tensor));
}

// Samples on the training device.
struct SampleSet {
  at::Tensor inputs;  // samples × features, or samples × height × width × channels
  at::Tensor targets;

  [[nodiscard]] int64_t size() const { return targets.size(0); }
  [[nodiscard]] SampleSet select(const at::Tensor& rows) const {
    return {inputs.index_select(0, rows), targets.index_select(0, rows)};
  }
  [[nodiscard]] SampleSet slice(int64_t first, int64_t count) const {
    return {inputs.slice(0, first, first + count), targets.slice(0, first, first + count)};
  }
  // With the axes in the order that convolutions expect.
  [[nodiscard]] at::Tensor network_inputs() const {
    return inputs.dim() == 4 ? inputs.permute({0, 3, 1, 2}) : inputs;
  }
};

}  // namespace phdim
