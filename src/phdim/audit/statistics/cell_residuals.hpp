#pragma once

#include "phdim/audit/statistics/cell_layout.hpp"
#include "phdim/audit/statistics/held_fixed.hpp"

namespace phdim {

// Takes out of a variable what the cells, the baselines and the seeds explain, and ranks the rest.
// Runs of one cell differ only by chance, so that removes the hyperparameters in whatever form.
class CellResiduals {
 public:
  explicit CellResiduals(const HeldFixed& fixed);

  [[nodiscard]] const CellLayout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<Partition>& seeds() const { return seeds_; }
  // The degrees of freedom that are left.
  [[nodiscard]] double freedom() const;

  // Centres arranged values within cells, regresses the baselines out, and ranks all residuals
  // together. The seeds' effects stay. None if only rounding is left.
  [[nodiscard]] std::optional<Eigen::ArrayXd> ranked(const Eigen::ArrayXd& values) const;
  // A seed that recurs may raise both variables in every cell, through a shared start. That is no
  // link between them, so its mean is subtracted, and then what the baselines explain of the rest.
  void remove_seeds(Eigen::ArrayXd& ranks) const;

 private:
  void subtract_seed_means(Eigen::ArrayXd& values, const Eigen::ArrayXd& weights) const;
  [[nodiscard]] Eigen::ArrayXd spreads(const Eigen::ArrayXd& values) const;
  [[nodiscard]] Eigen::ArrayXd without_baselines(const Eigen::ArrayXd& centred) const;

  CellLayout layout_;
  Eigen::ArrayXd equal_weights_;
  std::vector<Partition> seeds_;
  Eigen::MatrixXd curves_;  // each baseline and its logarithm
  // Orthonormal bases of the baselines' ranks, as they are and less the seeds' means.
  Eigen::MatrixXd ranks_;
  Eigen::MatrixXd ranks_without_seeds_;
};

}  // namespace phdim
