#include "phdim/model/layer_figures.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/model/power_law.hpp"

namespace phdim {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Matrix matrix_of(const WeightLayer& layer, const MatrixView& values) {
  Matrix matrix(values.rows, values.columns);
  for (size_t row = 0; row < values.rows; ++row)
    values.read(row, 0, std::span(matrix.row(row).data(), values.columns));
  if (!matrix.allFinite())
    throw NotFinite(fmt::format("'{}' holds NaN or infinity", printable(layer.name)));
  return matrix;
}

// They are the eigenvalues of the smaller Gram matrix, at a fraction of an SVD's work.
Eigen::ArrayXd squared_singular_values(const Matrix& matrix) {
  const Eigen::Index size = std::min(matrix.rows(), matrix.cols());
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(size, size);
  if (matrix.rows() == size) {
    gram.selfadjointView<Eigen::Lower>().rankUpdate(matrix);
  } else {
    gram.selfadjointView<Eigen::Lower>().rankUpdate(matrix.transpose());
  }
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(gram, Eigen::EigenvaluesOnly);
  return solver.eigenvalues().cwiseMax(0);
}

LayerNorms norms_of(const Matrix& matrix) {
  const Eigen::ArrayXd singular = squared_singular_values(matrix).sqrt();
  if (singular.sum() == 0) return {};
  const Eigen::ArrayXd shares = singular / singular.sum();
  const double entropy = -(shares > 0).select(shares * shares.log(), 0).sum();
  return {matrix.norm(), singular.maxCoeff(), std::exp(entropy)};
}

// As in WeightWatcher, a convolution is a matrix of outputs × inputs for each place in its kernel,
// and their eigenvalues are pooled and halved.
std::optional<LayerTail> tail_of(const WeightLayer& layer) {
  const Matrix matrix = matrix_of(layer, layer.values);
  const auto inputs = static_cast<Eigen::Index>(layer.shape[1]);
  const Eigen::Index places = matrix.cols() / inputs;
  const double factor = layer.shape.size() > 2 ? 0.5 : 1;
  std::vector<double> pooled;
  for (Eigen::Index place = 0; place < places; ++place) {
    const Matrix slice = matrix(Eigen::seqN(0, matrix.rows()), Eigen::seqN(place, inputs, places));
    const Eigen::ArrayXd eigenvalues = factor * squared_singular_values(slice);
    pooled.insert(pooled.end(), eigenvalues.begin(), eigenvalues.end());
  }
  const std::optional<double> alpha = tail_exponent(pooled);
  if (!alpha) return std::nullopt;
  return LayerTail{*alpha, *alpha * std::log10(std::ranges::max(pooled))};
}

template <class Figure>
auto of_each_layer(const Weights& weights, const Execution& execution, std::string_view stage,
                   const Figure& figure) {
  std::vector<std::invoke_result_t<Figure, WeightLayer>> figures(weights.layers.size());
  parallel_for(figures.size(), execution, stage,
               [&](size_t index) { figures[index] = figure(weights.layers[index]); });
  return figures;
}

}  // namespace

std::vector<LayerNorms> layer_norms(const Weights& weights, const Execution& execution) {
  return of_each_layer(weights, execution, "norms of layers", [](const WeightLayer& layer) {
    return norms_of(matrix_of(layer, layer.values));
  });
}

std::vector<LayerNorms> norms_of_changes(const Weights& weights, const Execution& execution) {
  return of_each_layer(weights, execution, "distances from the start",
                       [](const WeightLayer& layer) {
                         Matrix change = matrix_of(layer, layer.values);
                         change -= matrix_of(layer, layer.initial);
                         return norms_of(change);
                       });
}

std::vector<std::optional<LayerTail>> layer_tails(const Weights& weights,
                                                  const Execution& execution) {
  return of_each_layer(weights, execution, "power laws", tail_of);
}

}  // namespace phdim
