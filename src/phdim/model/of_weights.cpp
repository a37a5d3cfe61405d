#include "phdim/model/of_weights.hpp"

#include <fmt/format.h>

#include <cmath>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

const Weights& layered(const Examination& examination) {
  if (examination.weights.layers.empty())
    throw NotApplicable("no parameter has two axes or more, so there are no layers");
  return examination.weights;
}

Eigen::ArrayXd column(const std::vector<LayerNorms>& layers, double LayerNorms::*figure) {
  Eigen::ArrayXd values(layers.size());
  for (size_t index = 0; index < layers.size(); ++index) values[index] = layers[index].*figure;
  return values;
}

// Each of these figures goes into a logarithm or a quotient, which a layer of zeros does not have.
Eigen::ArrayXd of_layers(Examination& examination, double LayerNorms::*figure) {
  Eigen::ArrayXd values = column(examination.once(find_norms), figure);
  Eigen::Index least = 0;
  if (values.minCoeff(&least) == 0)
    throw NotApplicable(fmt::format("the layer '{}' is all zeros",
                                    printable(examination.weights.layers[least].name)));
  return values;
}

Estimate mean_of_tails(Examination& examination, double LayerTail::*figure) {
  double sum = 0;
  double count = 0;
  for (const std::optional<LayerTail>& tail : examination.once(find_tails)) {
    if (!tail) continue;
    sum += (*tail).*figure;
    ++count;
  }
  if (count == 0) throw NotApplicable("no layer has 20 eigenvalues with a tail to fit");
  return {sum / count};
}

}  // namespace

std::vector<LayerNorms> find_norms(Examination& examination) {
  return layer_norms(layered(examination), examination.execution);
}

std::vector<LayerNorms> find_changes(Examination& examination) {
  if (layered(examination).layers.front().initial.rows == 0)
    throw NotApplicable("it needs the initial weights");
  return norms_of_changes(examination.weights, examination.execution);
}

std::vector<std::optional<LayerTail>> find_tails(Examination& examination) {
  return layer_tails(layered(examination), examination.execution);
}

Estimate parameter_count(Examination& examination) {
  return {static_cast<double>(examination.weights.parameter_count)};
}

Estimate log_spectral_product(Examination& examination) {
  return {2 * of_layers(examination, &LayerNorms::spectral).log().sum()};
}

Estimate log_frobenius_product(Examination& examination) {
  return {2 * of_layers(examination, &LayerNorms::frobenius).log().sum()};
}

Estimate stable_rank_sum(Examination& examination) {
  const Eigen::ArrayXd frobenius = of_layers(examination, &LayerNorms::frobenius);
  return {(frobenius / of_layers(examination, &LayerNorms::spectral)).square().sum()};
}

Estimate weight_effective_rank(Examination& examination) {
  return {of_layers(examination, &LayerNorms::effective_rank).mean()};
}

Estimate power_law_alpha(Examination& examination) {
  return mean_of_tails(examination, &LayerTail::alpha);
}

Estimate weighted_alpha(Examination& examination) {
  return mean_of_tails(examination, &LayerTail::weighted_alpha);
}

Estimate distance_from_init(Examination& examination) {
  return {column(examination.once(find_changes), &LayerNorms::frobenius).matrix().norm()};
}

Estimate spectral_distance_from_init(Examination& examination) {
  return {column(examination.once(find_changes), &LayerNorms::spectral).square().sum()};
}

double relative_change_sum(Examination& examination) {
  const Eigen::ArrayXd changes = column(examination.once(find_changes), &LayerNorms::frobenius);
  if (changes.sum() == 0) throw NotApplicable("no layer differs from its initial weights");
  return (changes / of_layers(examination, &LayerNorms::spectral)).square().sum();
}

}  // namespace phdim
