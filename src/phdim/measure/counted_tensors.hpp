// The one rule for which of a model's tensors are its weights: those that training changes.
//
// A state dict or a checkpoint does not mark frozen layers and buffers, so they are known by never
// changing. They add nothing to a distance in any case, and are kept out of the norm and the
// rounding. What changes without being trained is known by its type or name: integers, and the
// running statistics of a norm layer.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "phdim/core/named_tensor.hpp"
#include "phdim/core/recording.hpp"
#include "phdim/measure/weight_kernel.hpp"

namespace phdim {

class CountedTensors {
 public:
  // Takes the first iterate. Its values are later summed up in blocks of this size.
  CountedTensors(std::span<const NamedTensor> tensors, size_t block_size);

  // The tensors of an iterate that may be weights, and so are stored.
  [[nodiscard]] std::vector<MatrixView> stored(std::span<const NamedTensor> tensors) const;

  // Takes a block of the stored values. `summary` is theirs, if the caller has it. Different blocks
  // may come from different threads.
  void observe(size_t block, std::span<const float> values, const WeightSummary* summary);
  // Whether the observed iterate differs from the last one that was kept.
  [[nodiscard]] bool changed() const { return observed_ != kept_; }
  void keep(double sum_of_squares);

  // Fills in what counted, the norm of the last iterate that was kept, and the rounding.
  void describe(Recording& recording) const;

 private:
  // The part of one tensor that lies in one block.
  struct Piece {
    uint32_t tensor;
    uint32_t size;
    uint32_t bits = 0;  // the union over all iterates
    bool moved = false;
  };
  // The first value shows a change of signs, which the sum does not.
  struct Values {
    double sum_of_squares = 0;
    uint32_t bits = 0;
    float first = 0;
    bool operator==(const Values&) const = default;
  };

  [[nodiscard]] bool is_stored(const NamedTensor& tensor) const;

  bool has_floats_ = false;
  std::vector<std::string> masks_;
  std::vector<std::string> names_;  // of the stored tensors
  std::vector<std::string> not_stored_;
  std::vector<Piece> pieces_;
  std::vector<size_t> first_pieces_;  // of each block, and then their number
  std::vector<Values> observed_;
  std::vector<Values> kept_;
  double sum_of_squares_ = 0;
};

}  // namespace phdim
