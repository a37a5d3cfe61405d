#include "phdim/model/model_measures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/core/text.hpp"
#include "phdim/model/gradients.hpp"
#include "phdim/model/hessian.hpp"
#include "phdim/model/of_inputs.hpp"
#include "phdim/model/of_outputs.hpp"
#include "phdim/model/of_weights.hpp"
#include "phdim/model/pacbayes.hpp"
#include "phdim/model/sharpness.hpp"

namespace phdim {
namespace {

enum class Needs : uint8_t { kWeights, kData };

struct Measure {
  std::string_view name;
  Needs needs;
  Estimate (*estimate)(Examination&);
};

constexpr std::array kMeasures{
    Measure{"parameter_count", Needs::kWeights, parameter_count},
    Measure{"log_spectral_product", Needs::kWeights, log_spectral_product},
    Measure{"log_frobenius_product", Needs::kWeights, log_frobenius_product},
    Measure{"stable_rank_sum", Needs::kWeights, stable_rank_sum},
    Measure{"weight_effective_rank", Needs::kWeights, weight_effective_rank},
    Measure{"power_law_alpha", Needs::kWeights, power_law_alpha},
    Measure{"weighted_alpha", Needs::kWeights, weighted_alpha},
    Measure{"distance_from_init", Needs::kWeights, distance_from_init},
    Measure{"spectral_distance_from_init", Needs::kWeights, spectral_distance_from_init},
    Measure{"inverse_margin", Needs::kData, inverse_margin},
    Measure{"output_entropy", Needs::kData, output_entropy},
    Measure{"calibration_error", Needs::kData, calibration_error},
    Measure{"log_path_norm", Needs::kData, log_path_norm},
    Measure{"log_path_norm_over_margin", Needs::kData, log_path_norm_over_margin},
    Measure{"log_spectral_over_margin", Needs::kData, log_spectral_over_margin},
    Measure{"log_spectral_init_over_margin", Needs::kData, log_spectral_init_over_margin},
    Measure{"mixup_error", Needs::kData, mixup_error},
    Measure{"pacbayes_flatness", Needs::kData, pacbayes_flatness},
    Measure{"pacbayes_orig", Needs::kData, pacbayes_orig},
    Measure{"pacbayes_init", Needs::kData, pacbayes_init},
    Measure{"pacbayes_magnitude_flatness", Needs::kData, pacbayes_magnitude_flatness},
    Measure{"adaptive_sharpness_mean", Needs::kData, adaptive_sharpness_mean},
    Measure{"adaptive_sharpness_worst", Needs::kData, adaptive_sharpness_worst},
    Measure{"gradient_noise", Needs::kData, gradient_noise},
    Measure{"fisher_rao_norm", Needs::kData, fisher_rao_norm},
    Measure{"input_margin", Needs::kData, input_margin},
    Measure{"hessian_top_eigenvalue", Needs::kData, hessian_top_eigenvalue},
    Measure{"hessian_trace", Needs::kData, hessian_trace},
};

std::vector<Measure> chosen_measures(const std::vector<std::string>& names, bool has_data) {
  const std::vector<std::string> known = model_measure_names();
  std::vector<std::string> named;
  for (const std::string& name : names) {
    if (fold_name(name) == "model") return chosen_measures({}, has_data);
    named.push_back(known[require_name(name, known, "measure")]);
  }
  std::vector<Measure> chosen(kMeasures.begin(), kMeasures.end());
  std::erase_if(chosen, [&](const Measure& measure) {
    if (named.empty()) return measure.needs == Needs::kData && !has_data;
    return std::ranges::count(named, measure.name) == 0;
  });
  return chosen;
}

Reading read(const Measure& measure, Examination& examination) {
  Reading reading{std::string(measure.name)};
  try {
    const Estimate estimate = measure.estimate(examination);
    if (!std::isfinite(estimate.value)) throw NotApplicable("it comes out as NaN or infinity");
    reading.value = estimate.value;
    reading.std_error = estimate.std_error;
  } catch (const NotApplicable& reason) {
    reading.reason = reason.what();
  }
  return reading;
}

std::vector<LayerReading> read_layers(Examination& examination) {
  std::vector<LayerReading> readings;
  for (const WeightLayer& layer : examination.weights.layers) {
    const size_t index = readings.size();
    readings.push_back({layer.name, layer.shape, examination.once(find_norms)[index],
                        examination.once(find_tails)[index]});
    if (layer.initial.rows > 0) readings.back().change = examination.once(find_changes)[index];
  }
  return readings;
}

}  // namespace

std::vector<std::string> model_measure_names() {
  std::vector<std::string> names;
  names.reserve(kMeasures.size());
  for (const Measure& measure : kMeasures) names.emplace_back(measure.name);
  return names;
}

ModelReadings measure_model(const Weights& weights, Model* model, const ModelOptions& options,
                            const Execution& execution) {
  Examination examination(weights, model, options.seed, execution);
  ModelReadings found{.notes = weights.notes};
  for (const Measure& measure : chosen_measures(options.measures, model != nullptr))
    found.readings.push_back(read(measure, examination));
  if (options.layers) found.layers = read_layers(examination);
  return found;
}

}  // namespace phdim
