#include "phdim/run/result.hpp"

#include <algorithm>

#include "phdim/io/recording_file.hpp"
#include "phdim/measure/measures.hpp"
#include "phdim/measure/recording_notes.hpp"

namespace phdim {

Json measure_columns(const Readings& readings, const Recording& recording) {
  Json columns = Json::object();
  for (const Reading& reading : readings) {
    columns[reading.name] = or_null(reading.value);
    if (reading.status || reading.std_error)
      columns[reading.name + "_std_error"] = or_null(reading.std_error);
    if (reading.status) columns[reading.name + "_status"] = status_name(*reading.status);
    if (!reading.reason.empty()) columns[reading.name + "_reason"] = reading.reason;
  }
  columns["sketched"] = recording.sketched();
  columns["loss_subset"] = recording.loss_columns < recording.loss_samples;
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
      measure_recording(recording, settings.columns(), settings.measure_options(), execution,
                        keeps_distances ? &distances : nullptr);
  if (keeps_distances) save_recording(beside_result(result, "distances"), distances);
  if (std::ranges::count(settings.keep, "trajectory") > 0)
    save_recording(beside_result(result, "trajectory"), recording);
  return measure_columns(readings, recording);
}

}  // namespace phdim
