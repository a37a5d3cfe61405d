#include "phdim/report/measure_output.hpp"

#include <fmt/format.h>

#include "phdim/core/text.hpp"
#include "phdim/measure/measure_list.hpp"
#include "phdim/measure/recording_notes.hpp"

namespace phdim {
namespace {

std::string describe_points(const Measurement& measurement) {
  const auto& recording = measurement.recording;
  if (!recording)
    return fmt::format("{} of {}", count_of(measurement.points, "point"),
                       count_of(measurement.coordinates, "coordinate"));
  std::string text = fmt::format("{} of {}", count_of(measurement.points, "iterate"),
                                 count_of(measurement.coordinates, "parameter"));
  if (recording->sketched())
    text += fmt::format(", sketched to {} columns", recording->weight_columns);
  if (recording->loss_samples > 0)
    text += fmt::format(", with the losses of {} of {} samples", recording->loss_columns,
                        recording->loss_samples);
  return text;
}

// Why a reading has no value or a doubtful one, or that it is likely too low.
std::string explanation(const Reading& reading) {
  if (!reading.reason.empty() || !reading.likely_too_low) return reading.reason;
  return "likely too low at this number of points, by far more than its error: a Gaussian in 20 "
         "dimensions gives about 17, and one in 100 about 50";
}

std::vector<std::string> all_notes(const Measurement& measurement) {
  std::vector<std::string> notes = measurement.notes;
  if (!measurement.recording) return notes;
  std::string note = recording_note(*measurement.recording);
  if (!note.empty()) notes.push_back(std::move(note));
  return notes;
}

Sheet readings_sheet(const Readings& readings) {
  Sheet sheet{"measures", {"measure", "value"}};
  for (const Reading& reading : readings)
    sheet.rows.push_back({{reading.name}, {reading_text(reading)}});
  return sheet;
}

std::string readings_text(const std::string& title, const Readings& readings,
                          const std::vector<std::string>& notes) {
  const std::string table = readings_sheet(readings).text();
  std::string text = title + table.substr(table.find('\n'));
  for (const Reading& reading : readings) {
    const std::string why = explanation(reading);
    if (!why.empty()) text += wrapped(reading.name + ": " + why);
  }
  for (const std::string& note : notes) text += wrapped(note);
  return text;
}

std::string_view subject_of(const Measure& measure) {
  if (measure.is<Measure::OfPoints>()) return "points";
  if (measure.is<Measure::OfRecording>()) return "trajectory";
  if (measure.is<Measure::OfTraining>()) return "training";
  return measure.needs_data() ? "model and data" : "weights";
}

Figure fit_figure(const Reading& reading, const LogLogFit& fit) {
  return {"fit-" + reading.name,
          "The log-log fit of " + reading.name,
          {{"kind", "fit"},
           {"measure", reading.name},
           {"sizes", fit.sizes},
           {"log_sums", fit.log_sums},
           {"slope", fit.slope},
           {"intercept", fit.intercept},
           {"r2", fit.r2}}};
}

}  // namespace

Json reading_json(const Reading& reading) {
  if (!reading.status) return or_null(reading.value);
  Json json{{"value", or_null(reading.value)},
            {"std_error", or_null(reading.std_error)},
            {"status", status_name(*reading.status)},
            {"slope", nullptr},
            {"r2", nullptr},
            {"repeated_points", reading.repeated_points},
            {"likely_too_low", reading.likely_too_low}};
  if (const std::string why = explanation(reading); !why.empty()) json["reason"] = why;
  if (const auto& fit = reading.fit)
    json.update({{"slope", fit->slope},
                 {"r2", fit->r2},
                 {"intercept", fit->intercept},
                 {"sizes", fit->sizes},
                 {"log_sums", fit->log_sums}});
  return json;
}

std::string reading_text(const Reading& reading) {
  std::string text =
      reading.value ? fmt::format("{:.{}g}", *reading.value, reading.std_error ? 4 : 7) : "none";
  if (reading.std_error) text += fmt::format(" ± {:.2g}", *reading.std_error);
  if (reading.scale) text += fmt::format(" at scale {:g}", *reading.scale);
  if (reading.status) text += fmt::format(" ({})", status_name(*reading.status));
  if (reading.repeated_points > 0)
    text += ", without " + count_of(reading.repeated_points, "repeated point");
  return text;
}

Json measurement_json(const Measurement& measurement) {
  Json json{
      {"format", 1}, {"points", measurement.points}, {"coordinates", measurement.coordinates}};
  for (const Reading& reading : measurement.readings) {
    json[reading.name] = reading_json(reading);
    if (!reading.status && reading.std_error)
      json[reading.name + "_std_error"] = *reading.std_error;
    if (!reading.status && !reading.reason.empty()) json[reading.name + "_reason"] = reading.reason;
    if (reading.scale) json["scale"] = *reading.scale;
  }
  if (const auto& recording = measurement.recording)
    json.update({{"sketched", recording->sketched()}, {"loss_subset", recording->lacks_losses()}});
  if (const auto notes = all_notes(measurement); !notes.empty()) json["notes"] = notes;
  return json;
}

std::string measurement_text(const Measurement& measurement) {
  return readings_text(describe_points(measurement), measurement.readings, all_notes(measurement));
}

Json measure_list_json() {
  Json list = Json::array();
  for (const Measure& measure : all_measures())
    list.push_back(
        {{"name", measure.name}, {"of", subject_of(measure)}, {"meaning", measure.meaning}});
  return {{"format", 1}, {"measures", list}};
}

std::string measure_list_text() {
  std::string text;
  std::string_view subject;
  for (const Measure& measure : all_measures()) {
    if (subject != subject_of(measure)) text += fmt::format("Of the {}:\n", subject_of(measure));
    subject = subject_of(measure);
    text += fmt::format("  {:30} {}\n", measure.name, measure.meaning);
  }
  return text;
}

std::string model_text(const Weights& weights, const ModelReadings& found) {
  return readings_text("one model of " + count_of(weights.layers.size(), "layer"), found.readings,
                       found.notes);
}

Page measurement_report(const Measurement& measurement, const std::string& subject) {
  Page page("measurement.html");
  Json alerts = Json::array();
  Json fits = Json::array();
  for (const Reading& reading : measurement.readings) {
    const std::string why = explanation(reading);
    if (!why.empty()) alerts.push_back(reading.name + ": " + why + ".");
    if (reading.fit) fits.push_back(page.add(fit_figure(reading, *reading.fit)));
  }
  page.values = {{"subject", subject},
                 {"points", describe_points(measurement)},
                 {"notes", all_notes(measurement)},
                 {"alerts", alerts},
                 {"readings", page.add(readings_sheet(measurement.readings))},
                 {"fits", fits}};
  return page;
}

}  // namespace phdim
