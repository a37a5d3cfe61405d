#include "phdim/measure/model_measures.hpp"

#include <algorithm>
#include <cmath>

#include "phdim/core/text.hpp"
#include "phdim/measure/measure_list.hpp"
#include "phdim/model/examination.hpp"
#include "phdim/model/of_weights.hpp"

namespace phdim {
namespace {

std::vector<Measure> chosen_measures(const std::vector<std::string>& names, bool has_data) {
  std::vector<Measure> chosen;
  std::ranges::copy_if(all_measures(), std::back_inserter(chosen), &Measure::is<Measure::OfModel>);
  std::vector<std::string> known{std::string(kAllBaselines)};
  for (const Measure& measure : chosen) known.emplace_back(measure.name);
  std::vector<std::string> named;
  named.reserve(names.size());
  for (const std::string& name : names)
    named.push_back(known[require_name(name, known, "measure")]);
  const bool wants_all = named.empty() || std::ranges::count(named, kAllBaselines) > 0;
  std::erase_if(chosen, [&](const Measure& measure) {
    if (wants_all) return measure.needs_data() && !has_data;
    return std::ranges::count(named, measure.name) == 0;
  });
  return chosen;
}

Reading read(const Measure& measure, Examination& examination) {
  Reading reading{std::string(measure.name)};
  try {
    const Estimate estimate = std::get<Measure::OfModel>(measure.read)(examination);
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
