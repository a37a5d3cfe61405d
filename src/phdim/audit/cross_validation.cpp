#include "phdim/audit/cross_validation.hpp"

#include <Eigen/Cholesky>

#include "phdim/audit/ranks.hpp"
#include "phdim/audit/regression.hpp"

namespace phdim {
namespace {

using Eigen::MatrixXd;

// Ridge regression. The penalty, that of a tenth of a run, keeps an unseen level from blowing up.
double held_out_r2(const MatrixXd& predictors, const Eigen::VectorXd& gap,
                   const std::vector<Rows>& folds) {
  MatrixXd design(gap.size(), predictors.cols() + 1);
  design << predictors, Eigen::VectorXd::Ones(gap.size());
  MatrixXd gram = design.transpose() * design;
  gram.diagonal().head(predictors.cols()).array() += 0.1;
  const Eigen::VectorXd moments = design.transpose() * gap;
  double error = 0;
  for (const Rows& fold : folds) {
    const MatrixXd held = design(fold, Eigen::seqN(0, design.cols()));
    const Eigen::VectorXd truth = gap(fold);
    const MatrixXd training_gram = gram - held.transpose() * held;
    const Eigen::VectorXd slopes = training_gram.llt().solve(moments - held.transpose() * truth);
    error += (truth - held * slopes).squaredNorm();
  }
  return 1 - error / gap.squaredNorm();
}

}  // namespace

Findings cross_validated_r2(const Sample& sample, Random stream) {
  constexpr size_t kFolds = 10;
  const std::vector<std::string> names{"r2_measure", "r2_hyperparameters", "r2_both"};
  const size_t cells = sample.cells.parts.size();
  const std::string obstacle = cells < 4 ? "it needs four configurations" : sample.obstacle();
  if (!obstacle.empty()) return sample.undefined(names, obstacle);
  std::vector<Rows> folds(std::min(kFolds, cells));
  const Rows places = stream.permutation(cells);
  for (uint32_t run = 0; run < sample.size(); ++run)
    folds[places[sample.cells.of[run]] % folds.size()].push_back(run);

  const Eigen::VectorXd gap =
      (array_of(sample.gap) - array_of(sample.gap).mean()).matrix().stableNormalized();
  const MatrixXd measure = measure_terms(sample);
  const MatrixXd hyper = flexible_terms(sample);
  MatrixXd both(gap.size(), measure.cols() + hyper.cols());
  both << measure, hyper;
  return {{names[0], held_out_r2(measure, gap, folds), sample.size()},
          {names[1], held_out_r2(hyper, gap, folds), sample.size()},
          {names[2], held_out_r2(both, gap, folds), sample.size()}};
}

}  // namespace phdim
