// The one list of measures. Specs, costs, columns and help all follow from it.
#pragma once

#include <span>
#include <string_view>
#include <variant>

#include "phdim/core/recording.hpp"
#include "phdim/measure/reading.hpp"
#include "phdim/measure/training.hpp"

namespace phdim {

class Cloud;
class Examination;
struct Estimate;

// The costliest work behind a measure. Measures that need the same work share it.
enum class Need : uint8_t {
  kNothing,
  kTrees,
  kLinearSystem,  // with a row for each point
  kHistory,       // of every step of the training
  kSpectra,
  // These need the training data.
  kOutputs,
  kNoise,  // outputs under many draws of noise on the weights
  kGradients,
  kHessianProducts,
};

// When a measure is given without being named.
enum class Usual : uint8_t {
  kNever,
  kForPoints,  // for plain points, if no measure is named
  kByDefault,  // for points or a recording if no measure is named, and for every run of a study
  kAlways,     // for every trajectory
};

struct Measure {
  using OfPoints = Readings (*)(Cloud&, const MeasureOptions&);  // may read several at once
  using OfRecording = double (*)(const Recording&);
  using OfTraining = std::optional<double> (*)(const Training&);
  using OfModel = Estimate (*)(Examination&);

  std::string_view name;
  std::string_view meaning;
  Need need;
  std::variant<OfPoints, OfRecording, OfTraining, OfModel> read;
  Usual usual = Usual::kNever;
  bool has_status = false;  // and a standard error

  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(read);
  }
  [[nodiscard]] bool is_of_trajectory() const { return is<OfPoints>() || is<OfRecording>(); }
  [[nodiscard]] bool needs_data() const { return need >= Need::kOutputs; }
  // Whether the name "model" stands for it.
  [[nodiscard]] bool is_baseline() const { return is<OfModel>() || need == Need::kHistory; }
};

// The name that stands for all the known measures of a trained model.
inline constexpr std::string_view kAllBaselines = "model";

std::span<const Measure> all_measures();

}  // namespace phdim
