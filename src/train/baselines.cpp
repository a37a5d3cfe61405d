#include "train/baselines.hpp"

#include "phdim/run/result.hpp"
#include "train/network_model.hpp"

namespace phdim {

void add_model_measures(Json& result, const RunSetup& setup, const Network& trained,
                        const Execution& execution) {
  ModelOptions options{.measures = setup.settings.model_measures()};
  std::erase_if(options.measures,
                [&](const std::string& name) { return result["measures"].contains(name); });
  if (options.measures.empty()) return;
  const Network initial = setup.initial_network();
  NetworkModel model(trained, initial, setup.train, options.seed);
  // A bar for each of the many short stages would fill the log.
  result["measures"].update(
      model_columns(measure_model(model.weights(), &model, options, execution.silent())));
}

void add_training_measures(Json& result, const RunSettings& settings) {
  Training training{settings.learning_rate, settings.batch_size};
  MeasureColumns columns = settings.columns();
  if (result.contains(kHistory)) training.history = nlohmann::json(result[kHistory]).get<History>();
  if (result["gap"].is_null())  // it diverged
    std::erase_if(columns,
                  [](const MeasureColumn& column) { return column.measure->is_baseline(); });
  result["measures"].update(training_columns(columns, training));
}

Json add_baselines(const std::filesystem::path& record, const RunSetup& setup,
                   const Execution& execution) {
  const std::filesystem::path weights =
      std::filesystem::path(record).replace_extension("safetensors");
  Network network = setup.initial_network();
  at_place(weights.string(), [&] { network.load(parse_safetensors(read_file(weights))); });
  Json result = read_json(record);
  add_model_measures(result, setup, network, execution);
  add_training_measures(result, setup.settings);
  return result;
}

}  // namespace phdim
