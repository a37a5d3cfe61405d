#include "phdim/audit/statistics/cross_validation.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <boost/math/distributions/normal.hpp>

#include "phdim/audit/statistics/ranks.hpp"
#include "phdim/audit/statistics/regression.hpp"

namespace phdim {
namespace {

using Eigen::MatrixXd;

constexpr size_t kFewestCells = 4;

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

Eigen::VectorXd unit_gap(const Sample& sample) {
  return (array_of(sample.gap) - array_of(sample.gap).mean()).matrix().stableNormalized();
}

Eigen::VectorXd normal_scores(const std::vector<double>& values) {
  const Eigen::ArrayXd shares =
      0.5 + Ranking(values).centred_ranks() / static_cast<double>(values.size());
  return shares.unaryExpr([](double share) { return quantile(boost::math::normal(), share); });
}

// Each level, or of many ordered ones each quarter.
std::vector<Rows> folds_along(const Factor& factor) {
  constexpr size_t kMostLevels = 10;
  const size_t levels = factor.labels.size();
  const size_t count = factor.is_ordered() && levels > kMostLevels ? 4 : levels;
  std::vector<Rows> folds(count);
  for (uint32_t run = 0; run < factor.codes.size(); ++run)
    folds[factor.codes[run] * count / levels].push_back(run);
  return folds;
}

}  // namespace

Findings transfer_r2(const Sample& sample) {
  const std::string name = "transfer_r2";
  const auto obstacle =
      sample.cells.parts.size() < kFewestCells ? Remark::kTooFewCells : sample.obstacle();
  if (obstacle) return sample.undefined({name}, *obstacle);
  const MatrixXd scores = normal_scores(sample.measure);
  const Eigen::VectorXd gap = unit_gap(sample);
  Findings findings;
  for (const Factor* factor : sample.varying()) {
    const double r2 = held_out_r2(scores, gap, folds_along(factor->among(sample.rows)));
    findings.push_back(
        {.statistic = name, .value = r2, .n = sample.size(), .group = varying_group(*factor)});
  }
  findings.push_back({name, std::ranges::min(findings, {}, &Finding::value).value, sample.size()});
  return findings;
}

Findings cross_validated_r2(const Sample& sample, Random stream) {
  constexpr size_t kFolds = 10;
  const std::vector<std::string> names{"r2_measure", "r2_hyperparameters", "r2_both"};
  const size_t cells = sample.cells.parts.size();
  const auto obstacle = cells < kFewestCells ? Remark::kTooFewCells : sample.obstacle();
  if (obstacle) return sample.undefined(names, *obstacle);
  std::vector<Rows> folds(std::min(kFolds, cells));
  const Rows places = stream.permutation(cells);
  for (uint32_t run = 0; run < sample.size(); ++run)
    folds[places[sample.cells.of[run]] % folds.size()].push_back(run);

  const Eigen::VectorXd gap = unit_gap(sample);
  const MatrixXd measure = measure_terms(sample);
  const MatrixXd hyper = flexible_terms(sample);
  MatrixXd both(gap.size(), measure.cols() + hyper.cols());
  both << measure, hyper;
  return {{names[0], held_out_r2(measure, gap, folds), sample.size()},
          {names[1], held_out_r2(hyper, gap, folds), sample.size()},
          {names[2], held_out_r2(both, gap, folds), sample.size()}};
}

}  // namespace phdim
