// One model while it is measured. Work that several measures share is done once.
#pragma once

#include <Eigen/Core>
#include <any>
#include <map>
#include <optional>

#include "phdim/core/execution.hpp"
#include "phdim/core/random.hpp"
#include "phdim/model/model.hpp"
#include "phdim/model/weights.hpp"

namespace phdim {

struct Estimate {
  double value = 0;
  std::optional<double> std_error;  // of a measure that draws at random
};

class Examination {
 public:
  Examination(const Weights& weights, Model* model, uint64_t seed, const Execution& execution)
      : weights(weights),
        execution(execution),
        in_turn{1, execution.on_progress},
        model_(model),
        stream_(seed) {}

  const Weights& weights;
  const Execution& execution;
  const Execution in_turn;  // for loops that call the model, which has threads of its own

  // These throw NotApplicable if there are no data, or no classes.
  Model& model();
  Model& classifier();

  [[nodiscard]] Random stream(std::string_view name) const { return stream_.split(name); }

  // The subset, cut into batches that have at least `samples` each, but for the last.
  std::vector<Batch> batches(size_t samples);
  Batch subset() { return batches(SIZE_MAX).front(); }
  Eigen::Map<const Eigen::ArrayXf> trainable();

  // compute(*this), or the reason that it threw, from the first call.
  template <class T>
  const T& once(T (*compute)(Examination&)) {
    std::any& known = known_[reinterpret_cast<const void*>(compute)];
    try {
      if (!known.has_value()) known = compute(*this);
    } catch (const NotApplicable& reason) {
      known = reason;
    }
    if (const auto* reason = std::any_cast<NotApplicable>(&known)) throw *reason;
    return std::any_cast<const T&>(known);
  }

 private:
  Model* model_;
  Random stream_;
  std::map<const void*, std::any> known_;
};

inline Eigen::Map<const Eigen::ArrayXf> as_array(Model::View values) {
  return {values.data(), static_cast<Eigen::Index>(values.size())};
}
inline Model::View as_view(const Eigen::ArrayXf& values) {
  return {values.data(), static_cast<size_t>(values.size())};
}

// Summed in float64, since a vector may have 10⁸ values.
template <class Left, class Right>
double dot(const Left& left, const Right& right) {
  return (left.template cast<double>() * right.template cast<double>()).sum();
}

// The weighted mean of independent draws, with its standard error.
Estimate mean_of_draws(const Eigen::ArrayXd& values, const Eigen::ArrayXd& weights);

}  // namespace phdim
