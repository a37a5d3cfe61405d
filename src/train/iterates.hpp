#pragma once

#include "phdim/core/recording.hpp"
#include "train/sgd.hpp"

namespace phdim {

// Gives the weights of recorded iterates again.
class Iterates {
 public:
  virtual ~Iterates() = default;

  // All parameters as one vector, which is good until the next call.
  virtual at::Tensor weights(size_t iterate) = 0;
  // Whether several threads may ask, each in its own order.
  [[nodiscard]] virtual bool are_stored() const = 0;
};

class StoredIterates : public Iterates {
 public:
  explicit StoredIterates(MatrixView rows) : rows_(std::move(rows)) {}

  at::Tensor weights(size_t iterate) override;
  [[nodiscard]] bool are_stored() const override { return true; }

 private:
  MatrixView rows_;
};

// A sketch cannot be undone, so this takes the same steps again.
class ReplayedIterates : public Iterates {
 public:
  // Made before the step `first`, which leads to iterate 0.
  ReplayedIterates(Learner& learner, Sgd& sgd, size_t first);

  at::Tensor weights(size_t iterate) override;
  [[nodiscard]] bool are_stored() const override { return false; }

 private:
  Learner& learner_;
  Sgd& sgd_;
  size_t first_;
  Safetensors start_;
  size_t steps_taken_ = SIZE_MAX;  // since the start; unknown at first
};

}  // namespace phdim
