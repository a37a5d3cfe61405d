#include "phdim/measure/measures.hpp"

#include <array>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/measure/lifetime_sum.hpp"
#include "phdim/measure/loss_choice.hpp"
#include "phdim/measure/magnitude.hpp"
#include "phdim/measure/ph_dimension.hpp"
#include "phdim/measure/point_checks.hpp"
#include "phdim/measure/recording_doubts.hpp"
#include "phdim/measure/step_size.hpp"

namespace phdim {
namespace {

struct Measure {
  std::string_view name;
  Readings (*read)(Cloud&, const MeasureOptions&);  // may read several that share their work
};

constexpr std::array kMeasures{
    Measure{"ph_dimension", read_ph_dimension}, Measure{"lifetime_sum", read_lifetime_sum},
    Measure{"magnitude", read_magnitudes},      Measure{"positive_magnitude", read_magnitudes},
    Measure{"step_size", read_step_size},
};

constexpr std::string_view kOfWeights = "_euclidean";
constexpr std::string_view kOfLosses = "_loss";

Readings read_all(Cloud& cloud, std::span<const std::string> names, const MeasureOptions& options) {
  Readings known;
  Readings chosen;
  for (const std::string& name : names) {
    if (std::ranges::count(known, name, &Reading::name) == 0) {
      std::ranges::move(std::ranges::find(kMeasures, name, &Measure::name)->read(cloud, options),
                        std::back_inserter(known));
    }
    Reading& reading = chosen.emplace_back(*std::ranges::find(known, name, &Reading::name));
    if (reading.value && !std::isfinite(*reading.value))
      reading = {name, std::nullopt, "it is too large for float64"};
  }
  return chosen;
}

std::vector<std::string> chosen_measures(std::span<const std::string> names) {
  const std::vector<std::string> known = measure_names();
  std::vector<std::string> chosen;
  for (const std::string& name : names)
    add_once(chosen, known[require_name(name, known, "measure")]);
  if (chosen.empty()) chosen = {"lifetime_sum", "ph_dimension"};
  return chosen;
}

void append(Readings& readings, Readings more, std::string_view suffix,
            const std::optional<Doubt>& doubt) {
  for (Reading& reading : more) {
    reading.name += suffix;
    if (doubt) reading.withhold(*doubt);
    readings.push_back(std::move(reading));
  }
}

// Reads the losses. If they are a weighted subset, each error grows by that of the choice.
Readings read_losses(const Recording& recording, std::span<const std::string> names,
                     const MeasureOptions& options, const Execution& execution,
                     Recording* distances) {
  const auto read = [&](const MatrixView& losses, MatrixView* square) {
    Cloud cloud(losses, recording.holds_distances ? Metric::kPrecomputed : Metric::kManhattan,
                execution, 1 / static_cast<double>(recording.loss_columns));
    Readings readings = read_all(cloud, names, options);
    if (square != nullptr) *square = cloud.matrix().to_square();
    return readings;
  };
  Readings readings = read(recording.losses, distances != nullptr ? &distances->losses : nullptr);
  if (!recording.certain_losses) return readings;

  std::array<Readings, 2> halves;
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
    const double error =
        error_of_choice(*value, halves[0][at].value.value_or(0), halves[1][at].value.value_or(0));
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
  names.reserve(kMeasures.size());
  for (const Measure& measure : kMeasures) names.emplace_back(measure.name);
  return names;
}

Readings measure_points(const MatrixView& points, std::optional<Metric> metric,
                        std::span<const std::string> names, const MeasureOptions& options,
                        const Execution& execution) {
  options.validate();
  const std::vector<std::string> chosen = chosen_measures(names);
  Cloud cloud(points, checked_metric(points, metric), execution);
  return read_all(cloud, chosen, options);
}

std::vector<std::string> trajectory_columns(std::span<const std::string> names) {
  const std::vector<std::string> always{"weight_norm", "step_size", "lr_batch_ratio"};
  std::vector<std::string> known = always;
  std::vector<std::vector<std::string>> meanings(known.size());
  for (const std::string& name : measure_names()) {
    if (name == "step_size") continue;
    const std::string of_weights = name + std::string(kOfWeights);
    const std::string of_losses = name + std::string(kOfLosses);
    known.insert(known.end(), {name, of_weights, of_losses});
    meanings.insert(meanings.end(), {{of_weights, of_losses}, {of_weights}, {of_losses}});
  }
  std::vector<std::string> columns =
      names.empty() ? meanings[always.size()] : std::vector<std::string>();
  for (const std::string& name : names) {
    for (const std::string& column : meanings[require_name(name, known, "measure")])
      add_once(columns, column);
  }
  columns.insert(columns.end(), {"weight_norm", "step_size"});
  return columns;
}

Readings measure_recording(const Recording& recording, std::span<const std::string> names,
                           MeasureOptions options, const Execution& execution,
                           Recording* distances) {
  options.validate();
  options.recorded = true;
  if (!options.scale && recording.train_samples > 0)
    options.scale = std::sqrt(recording.train_samples);
  const std::vector<std::string> columns = trajectory_columns(names);
  const auto with_suffix = [&](std::string_view suffix) {
    std::vector<std::string> stems;
    for (const std::string& column : columns) {
      if (column.ends_with(suffix))
        stems.push_back(column.substr(0, column.size() - suffix.size()));
    }
    return stems;
  };
  Readings readings{{"weight_norm", recording.weight_norm}};
  if (distances != nullptr) {
    *distances = recording;
    distances->holds_distances = true;
  }
  {  // one distance matrix at a time
    Cloud weights(recording.weights,
                  recording.holds_distances ? Metric::kPrecomputed : Metric::kEuclidean, execution);
    const auto too_coarse = doubt_of_weights(recording, weights);
    append(readings, read_all(weights, with_suffix(kOfWeights), options), kOfWeights, too_coarse);
    append(readings, read_step_size(weights, options), "", too_coarse);
    if (distances != nullptr) distances->weights = weights.matrix().to_square();
  }
  if (recording.losses.rows > 0 && (distances != nullptr || !with_suffix(kOfLosses).empty())) {
    append(readings, read_losses(recording, with_suffix(kOfLosses), options, execution, distances),
           kOfLosses, doubt_of_losses(recording));
  }
  for (const std::string& column : columns) {
    if (recording.losses.rows == 0 && column.ends_with(kOfLosses) &&
        std::ranges::count(names, column) > 0)
      readings.push_back({column, std::nullopt, "no losses were recorded"});
  }
  std::ranges::sort(readings, {}, [&](const Reading& reading) {
    return std::ranges::find(columns, reading.name);
  });
  return readings;
}

Readings measure_weights(const Recording& recording, Metric metric,
                         std::span<const std::string> names, MeasureOptions options,
                         const Execution& execution) {
  options.validate();
  options.recorded = true;
  std::vector<std::string> asked(names.begin(), names.end());
  std::ranges::replace(asked, std::string("weight_norm"),
                       std::string("step_size"));  // both always come
  std::vector<std::string> chosen = chosen_measures(asked);
  add_once(chosen, "step_size");
  Cloud weights(recording.weights, metric, execution);
  Readings readings;
  append(readings, read_all(weights, chosen, options), "", doubt_of_weights(recording, weights));
  readings.push_back({"weight_norm", recording.weight_norm});
  return readings;
}

}  // namespace phdim
