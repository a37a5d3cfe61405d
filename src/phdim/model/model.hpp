// A trained network with its training data, as the measures see it.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <vector>

#include "phdim/core/matrix.hpp"

namespace phdim {

// A measure has no value for this model, for the reason given. The other measures go on.
class NotApplicable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The examples first ... last - 1 of a model's subset.
struct Batch {
  size_t first = 0;
  size_t last = 0;
  size_t samples = 0;
};

// One row or entry for each sample. A regression has only the losses.
struct Outputs {
  MatrixView logits;
  std::vector<int64_t> classes;
  std::vector<double> losses;
  double share_done = 0;  // of a pass over all the data, with these
};

// An example is what the network takes in at once, and a sample is what has a loss. They are the
// same but in a language model, whose example is a sequence and whose samples are its tokens.
//
// The model keeps a fixed subset of the examples, in random order. A vector holds all trainable
// values in a fixed order. A `shift` is added to them for one call, and may be empty. Any call may
// throw NotApplicable.
class Model {
 public:
  using Vector = std::vector<float>;
  using View = std::span<const float>;
  using Visit = std::function<void(const Outputs&)>;

  virtual ~Model() = default;

  virtual bool classifies() = 0;
  virtual std::vector<size_t> samples_of_each_example() = 0;
  virtual Vector trainable() = 0;
  virtual Vector initial_trainable() = 0;

  // Outputs come in pieces, since a language model's logits are large.
  virtual void visit_all_outputs(const Visit& visit) = 0;  // of all the data, not the subset
  virtual void visit_outputs(Batch batch, View shift, const Visit& visit) = 0;

  // Of the batch's mean loss.
  virtual std::pair<double, Vector> loss_and_gradient(Batch batch, View shift) = 0;
  virtual Vector hessian_product(Batch batch, View direction) = 0;
  // For each sample, direction · ∇ℓ.
  virtual std::vector<double> loss_slopes(Batch batch, View direction) = 0;

  // For classifiers whose examples are real arrays of one shape. Each is a row.
  virtual MatrixView inputs(Batch batch) = 0;
  virtual MatrixView logits_at(View inputs) = 0;
  // For each example, the norm of the gradient in its input of its own logit less its rival's.
  virtual std::vector<double> input_slopes(Batch batch, const std::vector<int64_t>& rivals) = 0;

  // The sum of a ReLU network's outputs, with every parameter squared and an input of ones.
  virtual double sum_over_paths() = 0;
};

}  // namespace phdim
