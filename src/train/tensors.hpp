// Between phdim's arrays and LibTorch's, without copies.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <memory>
#include <vector>

#include "phdim/core/error.hpp"
#include "phdim/io/safetensors.hpp"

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

// A float32 tensor of any device and layout, with a row for each index of its first axis.
inline MatrixView rows_of(const at::Tensor& tensor) {
  const auto kept = std::make_shared<at::Tensor>(tensor.detach().cpu().contiguous());
  const auto rows = static_cast<size_t>(tensor.size(0));
  return MatrixView::row_major(kept->data_ptr<float>(), ElementType::kFloat32, rows,
                               static_cast<size_t>(tensor.numel()) / rows, kept);
}

inline Array array_of(const at::Tensor& tensor) {
  return {{tensor.sizes().begin(), tensor.sizes().end()},
          row_of(tensor.detach().cpu().contiguous())};
}

// Refuses a file that lacks the tensor, or has it in another size.
inline at::Tensor tensor_like(const at::Tensor& model, const Safetensors& file,
                              const std::string& name) {
  const auto found = file.tensors.find(name);
  if (found == file.tensors.end() || dim(found->second.flat().columns) != model.numel())
    refuse("{} does not fit the model", name);
  return tensor_of(found->second.flat().to_floats()).view(model.sizes());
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
