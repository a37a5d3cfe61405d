#include "phdim/run/result.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "phdim/io/recording_file.hpp"
#include "phdim/measure/measures.hpp"
#include "phdim/measure/recording_notes.hpp"

namespace phdim {

namespace {

Json columns_of(const Readings& readings) {
  Json columns = Json::object();
  for (const Reading& reading : readings) {
    columns[reading.name] = or_null(reading.value);
    if (reading.status || reading.std_error)
      columns[reading.name + "_std_error"] = or_null(reading.std_error);
    if (reading.status) columns[reading.name + "_status"] = status_name(*reading.status);
    if (!reading.reason.empty()) columns[reading.name + "_reason"] = reading.reason;
  }
  return columns;
}

Json layer_json(const LayerReading& layer) {
  Json json{{"name", layer.name},
            {"shape", layer.shape},
            {"frobenius_norm", layer.norms.frobenius},
            {"spectral_norm", layer.norms.spectral},
            {"effective_rank", layer.norms.effective_rank},
            {"power_law_alpha", nullptr},
            {"weighted_alpha", nullptr}};
  if (const auto& tail = layer.tail)
    json.update({{"power_law_alpha", tail->alpha}, {"weighted_alpha", tail->weighted_alpha}});
  if (const auto& change = layer.change)
    json.update(
        {{"frobenius_distance", change->frobenius}, {"spectral_distance", change->spectral}});
  return json;
}

}  // namespace

Json model_columns(const ModelReadings& found) {
  Json columns = columns_of(found.readings);
  if (!found.notes.empty()) columns["model_note"] = fmt::to_string(fmt::join(found.notes, " "));
  for (const LayerReading& layer : found.layers) columns["layers"].push_back(layer_json(layer));
  return columns;
}

Json training_columns(const MeasureColumns& columns, const Training& training) {
  Readings readings;
  for (const MeasureColumn& column : columns) {
    const auto* read = std::get_if<Measure::OfTraining>(&column.measure->read);
    if (read == nullptr) continue;
    Reading& reading = readings.emplace_back(Reading{column.name, (*read)(training)});
    if (!reading.value)
      reading.reason =
          "phdim 0.1 kept no history of this training; name the measure to train again";
  }
  return columns_of(readings);
}

Json measure_columns(const Readings& readings, const Recording& recording) {
  Json columns = columns_of(readings);
  columns["sketched"] = recording.sketched();
  columns["loss_subset"] = recording.lacks_losses();
  if (const std::string note = recording_note(recording); !note.empty())
    columns["recording_note"] = note;
  return columns;
}

std::filesystem::path beside_result(const std::filesystem::path& result, std::string_view kind) {
  return std::filesystem::path(result).replace_extension(std::string(kind) + ".safetensors");
}

Json measure_and_keep(const Recording& recording, const RunSettings& settings,
                      const std::filesystem::path& result, const Execution& execution) {
  const bool keeps_distances = std::ranges::count(settings.keep, "distances") > 0;
  Recording distances;
  const Readings readings =
      measure_recording(recording, settings.trajectory_measures(), settings.measure_options(),
                        execution, keeps_distances ? &distances : nullptr);
  if (keeps_distances) save_recording(beside_result(result, "distances"), distances);
  if (std::ranges::count(settings.keep, "trajectory") > 0)
    save_recording(beside_result(result, "trajectory"), recording);
  return measure_columns(readings, recording);
}

}  // namespace phdim
