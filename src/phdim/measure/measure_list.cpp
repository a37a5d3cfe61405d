#include "phdim/measure/measure_list.hpp"

#include "phdim/measure/lifetime_sum.hpp"
#include "phdim/measure/magnitude.hpp"
#include "phdim/measure/ph_dimension.hpp"
#include "phdim/measure/step_size.hpp"
#include "phdim/model/gradients.hpp"
#include "phdim/model/hessian.hpp"
#include "phdim/model/of_inputs.hpp"
#include "phdim/model/of_outputs.hpp"
#include "phdim/model/of_weights.hpp"
#include "phdim/model/pacbayes.hpp"
#include "phdim/model/sharpness.hpp"

namespace phdim {
namespace {

double weight_norm(const Recording& recording) { return recording.weight_norm; }

constexpr Measure kMeasures[]{
    {"lifetime_sum", "the length of the minimum spanning tree", Need::kTrees, read_lifetime_sum,
     Usual::kForPoints},
    {.name = "ph_dimension",
     .meaning = "the fractal dimension, from how that tree grows with the points",
     .need = Need::kTrees,
     .read = read_ph_dimension,
     .usual = Usual::kByDefault,
     .has_status = true},
    {"magnitude", "the effective number of points at a scale", Need::kLinearSystem,
     read_magnitudes},
    {"positive_magnitude", "the same, from the points of positive weight", Need::kLinearSystem,
     read_magnitudes},
    {"weight_norm", "the norm of the last iterate", Need::kNothing, weight_norm, Usual::kAlways},
    {"step_size", "the mean distance between consecutive points", Need::kNothing, read_step_size,
     Usual::kAlways},

    {"lr_batch_ratio", "the learning rate over the batch size", Need::kNothing, lr_batch_ratio,
     Usual::kAlways},
    {"path_length", "the distance that the weights travelled in all of training", Need::kHistory,
     path_length},
    {"training_loss_sum", "the sum over epochs of the mean batch loss", Need::kHistory,
     training_loss_sum},

    {"parameter_count", "the number of trainable values", Need::kNothing, parameter_count},
    {"log_spectral_product", "the log of the product of the layers' squared spectral norms",
     Need::kSpectra, log_spectral_product},
    {"log_frobenius_product", "the same for their Frobenius norms", Need::kSpectra,
     log_frobenius_product},
    {"stable_rank_sum", "the sum of the layers' stable ranks", Need::kSpectra, stable_rank_sum},
    {"weight_effective_rank", "the layers' mean effective rank", Need::kSpectra,
     weight_effective_rank},
    {"power_law_alpha", "the mean exponent of the tails of the layers' spectra", Need::kSpectra,
     power_law_alpha},
    {"weighted_alpha", "that exponent, weighted by each layer's scale", Need::kSpectra,
     weighted_alpha},
    {"distance_from_init", "how far the layers are from their initial weights", Need::kSpectra,
     distance_from_init},
    {"spectral_distance_from_init", "the squared spectral norms of that change, summed",
     Need::kSpectra, spectral_distance_from_init},
    {"inverse_margin", "one over the squared margin that nine samples in ten have", Need::kOutputs,
     inverse_margin},
    {"output_entropy", "the mean entropy of the predicted classes", Need::kOutputs, output_entropy},
    {"calibration_error", "how far confidence is from accuracy", Need::kOutputs, calibration_error},
    {"log_path_norm", "the log of the sum over paths of their squared weights", Need::kOutputs,
     log_path_norm},
    {"log_path_norm_over_margin", "the path norm over the squared margin, as a log", Need::kOutputs,
     log_path_norm_over_margin},
    {"log_spectral_over_margin", "the spectral complexity over the squared margin, as a log",
     Need::kOutputs, log_spectral_over_margin},
    {"log_spectral_init_over_margin", "the same, from the initial weights", Need::kOutputs,
     log_spectral_init_over_margin},
    {"mixup_error", "the error between two inputs of one class", Need::kOutputs, mixup_error},
    {"pacbayes_flatness", "one over the variance of weight noise that costs 0.1 of accuracy",
     Need::kNoise, pacbayes_flatness},
    {"pacbayes_orig", "the PAC-Bayes bound with that noise and a prior at zero", Need::kNoise,
     pacbayes_orig},
    {"pacbayes_init", "the same with a prior at the initial weights", Need::kNoise, pacbayes_init},
    {"pacbayes_magnitude_flatness", "the flatness under noise in proportion to each weight",
     Need::kNoise, pacbayes_magnitude_flatness},
    {"adaptive_sharpness_mean", "the mean rise in loss under noise of 10% of each weight",
     Need::kNoise, adaptive_sharpness_mean},
    {"adaptive_sharpness_worst", "the largest rise in loss within 0.2% of each weight",
     Need::kGradients, adaptive_sharpness_worst},
    {"gradient_noise", "the variance of the samples' gradients", Need::kGradients, gradient_noise},
    {"fisher_rao_norm", "the squared norm of the weights in the Fisher metric", Need::kGradients,
     fisher_rao_norm},
    {"input_margin", "the median distance from an input to the decision boundary", Need::kGradients,
     input_margin},
    {"hessian_top_eigenvalue", "the largest eigenvalue of the loss's Hessian",
     Need::kHessianProducts, hessian_top_eigenvalue},
    {"hessian_trace", "the trace of that Hessian", Need::kHessianProducts, hessian_trace},
};

}  // namespace

std::span<const Measure> all_measures() { return kMeasures; }

}  // namespace phdim
