#pragma once

#include "phdim/audit/statistics/sample.hpp"

namespace phdim {

// Ψ (Jiang et al. 2020): for each hyperparameter, the mean τ over the slices in which only it
// varies, and then the mean over hyperparameters. Each seed makes its own slices.
class GranulatedKendall {
 public:
  explicit GranulatedKendall(const Sample& sample);

  // With `seed_weights`, each seed counts that many times.
  [[nodiscard]] std::optional<double> value(std::span<const float> seed_weights = {}) const;
  // Ψ, and then each hyperparameter's part with a group like vary=batch_size.
  [[nodiscard]] Findings findings() const;

 private:
  struct Part {
    std::string group;
    std::vector<double> sums;  // of τ, for each seed
    std::vector<double> counts;
    size_t runs = 0;
    size_t undefined = 0;

    [[nodiscard]] std::optional<double> mean(std::span<const float> seed_weights = {}) const;
  };

  std::vector<Part> parts_;
  size_t runs_;
  std::optional<Remark> obstacle_;
};

}  // namespace phdim
