#include "phdim/measure/measures.hpp"

#include <array>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/measure/loss_choice.hpp"
#include "phdim/measure/measure_columns.hpp"
#include "phdim/measure/point_checks.hpp"
#include "phdim/measure/recording_doubts.hpp"

namespace phdim {
namespace {

// Reads the columns that are measures of points, each under its column's name.
Readings read_all(Cloud& cloud, const MeasureColumns& columns, const MeasureOptions& options) {
  Readings known;
  Readings chosen;
  for (const MeasureColumn& column : columns) {
    const Measure& measure = *column.measure;
    if (!measure.is<Measure::OfPoints>()) continue;
    if (std::ranges::count(known, measure.name, &Reading::name) == 0) {
      std::ranges::move(std::get<Measure::OfPoints>(measure.read)(cloud, options),
                        std::back_inserter(known));
    }
    Reading& reading = chosen.emplace_back(*std::ranges::find(known, measure.name, &Reading::name));
    reading.name = column.name;
    if (reading.value && !std::isfinite(*reading.value))
      reading = {column.name, std::nullopt, "it is too large for float64"};
  }
  return chosen;
}

// Plain points have one column for a measure, under its own name.
MeasureColumns point_columns(std::span<const std::string> names, bool of_trajectory) {
  std::vector<std::string> known;
  MeasureColumns offered;
  for (const Measure& measure : all_measures()) {
    const bool applies =
        of_trajectory ? measure.is_of_trajectory() : measure.is<Measure::OfPoints>();
    if (!applies) continue;
    known.emplace_back(measure.name);
    offered.push_back({known.back(), &measure});
  }
  MeasureColumns chosen;
  const auto choose = [&](const MeasureColumn& column) {
    if (std::ranges::count(chosen, column) == 0) chosen.push_back(column);
  };
  for (const std::string& name : names) choose(offered[require_name(name, known, "measure")]);
  for (const MeasureColumn& column : offered) {
    const Usual usual = column.measure->usual;
    const bool is_given =
        usual == Usual::kAlways ? of_trajectory : usual != Usual::kNever && names.empty();
    if (is_given) choose(column);
  }
  return chosen;
}

MeasureColumns recording_columns(std::span<const std::string> names) {
  for (const MeasureColumn& column : columns_named(names)) {
    if (column.measure->is_baseline())
      refuse("{} is no measure of a trajectory; use measure_model, or a study", column.name);
  }
  MeasureColumns columns = run_columns(names, names.empty());
  std::erase_if(columns, [](const auto& column) { return !column.measure->is_of_trajectory(); });
  return columns;
}

void append_of_recording(Readings& readings, const MeasureColumns& columns,
                         const Recording& recording) {
  for (const MeasureColumn& column : columns) {
    if (const auto* read = std::get_if<Measure::OfRecording>(&column.measure->read))
      readings.push_back({column.name, (*read)(recording)});
  }
}

void append(Readings& readings, Readings more, const std::optional<Doubt>& doubt) {
  for (Reading& reading : more) {
    if (doubt) reading.withhold(*doubt);
    readings.push_back(std::move(reading));
  }
}

// Reads the losses. If they are a weighted subset, each error grows by that of the choice.
Readings read_losses(const Recording& recording, const MeasureColumns& columns,
                     const MeasureOptions& options, const Execution& execution,
                     Recording* distances) {
  const auto read = [&](const MatrixView& losses, MatrixView* square) {
    Cloud cloud(losses, recording.holds_distances ? Metric::kPrecomputed : Metric::kManhattan,
                execution, 1 / static_cast<double>(recording.loss_columns));
    Readings readings = read_all(cloud, columns, options);
    if (square != nullptr) *square = cloud.matrix().to_square();
    return readings;
  };
  Readings readings = read(recording.losses, distances != nullptr ? &distances->losses : nullptr);
  if (!recording.certain_losses) return readings;

  std::array<Readings, kLossHalves> halves;
  if (distances != nullptr) distances->half_distances.resize(halves.size());
  for (size_t half = 0; half < halves.size(); ++half) {
    halves[half] = read(recording.holds_distances
                            ? recording.half_distances.at(half)
                            : half_of_losses(recording.losses, *recording.certain_losses, half),
                        distances != nullptr ? &distances->half_distances[half] : nullptr);
  }
  for (size_t at = 0; at < readings.size(); ++at) {
    const std::optional<double> value = readings[at].value;
    if (!value) continue;
    // A half that gives no value counts as wrong by all of it.
    std::array<double, kLossHalves> of_halves{};
    std::ranges::transform(halves, of_halves.begin(),
                           [&](const Readings& half) { return half[at].value.value_or(0); });
    const double error = error_of_choice(*value, of_halves);
    readings[at].choice_error = error;
    readings[at].std_error = std::hypot(readings[at].std_error.value_or(0), error);
  }
  return readings;
}

}  // namespace

void MeasureOptions::validate() const {
  if (!(alpha > 0 && alpha <= 100)) refuse("alpha is {}, expected above 0 and at most 100", alpha);
  if (draws < 1 || draws > static_cast<int>(limits::kDraws))
    refuse("draws is {}, expected 1 to {}", draws, limits::kDraws);
  if (scale && !(*scale > 0 && std::isfinite(*scale)))
    refuse("scale is {}, expected a positive number", *scale);
}

std::vector<std::string> measure_names() {
  std::vector<std::string> names;
  for (const Measure& measure : all_measures()) {
    if (measure.is<Measure::OfPoints>()) names.emplace_back(measure.name);
  }
  return names;
}

Readings measure_points(const MatrixView& points, std::optional<Metric> metric,
                        std::span<const std::string> names, const MeasureOptions& options,
                        const Execution& execution) {
  options.validate();
  const MeasureColumns columns = point_columns(names, false);
  Cloud cloud(points, checked_metric(points, metric), execution);
  return read_all(cloud, columns, options);
}

Readings measure_recording(const Recording& recording, std::span<const std::string> names,
                           MeasureOptions options, const Execution& execution,
                           Recording* distances) {
  options.validate();
  options.recorded = true;
  if (!options.scale && recording.train_samples > 0)
    options.scale = std::sqrt(recording.train_samples);
  const MeasureColumns columns = recording_columns(names);
  MeasureColumns of_weights;
  MeasureColumns of_losses;
  for (const MeasureColumn& column : columns)
    (column.of_losses ? of_losses : of_weights).push_back(column);

  Readings readings;
  append_of_recording(readings, columns, recording);
  if (distances != nullptr) {
    *distances = recording;
    distances->holds_distances = true;
  }
  {  // one distance matrix at a time
    Cloud weights(recording.weights,
                  recording.holds_distances ? Metric::kPrecomputed : Metric::kEuclidean, execution);
    const auto too_coarse = doubt_of_weights(recording, weights);
    append(readings, read_all(weights, of_weights, options), too_coarse);
    if (distances != nullptr) distances->weights = weights.matrix().to_square();
  }
  if (recording.losses.rows > 0 && (distances != nullptr || !of_losses.empty())) {
    append(readings, read_losses(recording, of_losses, options, execution, distances),
           doubt_of_losses(recording));
  }
  for (const MeasureColumn& column : of_losses) {
    if (recording.losses.rows == 0 && std::ranges::count(names, column.name) > 0)
      readings.push_back({column.name, std::nullopt, "no losses were recorded"});
  }
  std::ranges::sort(readings, {}, [&](const Reading& reading) {
    return std::ranges::find(columns, reading.name, &MeasureColumn::name);
  });
  return readings;
}

Reading loss_dimension(const Recording& recording, const Execution& execution) {
  const MeasureColumns columns = columns_named(std::vector<std::string>{"ph_dimension_loss"});
  return read_losses(recording, columns, {.recorded = true}, execution, nullptr).front();
}

Readings measure_weights(const Recording& recording, Metric metric,
                         std::span<const std::string> names, MeasureOptions options,
                         const Execution& execution) {
  options.validate();
  options.recorded = true;
  const MeasureColumns columns = point_columns(names, true);
  Cloud weights(recording.weights, metric, execution);
  Readings readings;
  append(readings, read_all(weights, columns, options), doubt_of_weights(recording, weights));
  append_of_recording(readings, columns, recording);
  return readings;
}

}  // namespace phdim
