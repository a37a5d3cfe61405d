// The worker's side of the run contract: COMMAND settings.json result.json.
#pragma once

#include <filesystem>
#include <string_view>

#include "phdim/core/execution.hpp"
#include "phdim/core/recording.hpp"
#include "phdim/measure/model_measures.hpp"
#include "phdim/run/settings.hpp"

namespace phdim {

// Readings keyed like results.csv: NAME, and where they apply NAME_std_error, NAME_status and
// NAME_reason. `sketched` and `loss_subset` say whether the recording fitted its memory budget,
// and `recording_note` what it left out, if anything.
Json measure_columns(const Readings& readings, const Recording& recording);

// The same for a model, with `model_note` and `layers` if there are any.
Json model_columns(const ModelReadings& found);

// The same for those of `columns` that are measures of the training.
Json training_columns(const MeasureColumns& columns, const Training& training);

// The key of a result's History.
inline constexpr const char* kHistory = "history";
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(History, distance, losses)

// A file that a worker leaves beside its result, such as result.weights.safetensors.
std::filesystem::path beside_result(const std::filesystem::path& result, std::string_view kind);

// Measures a recording as the settings ask, and stores what their `keep` names.
Json measure_and_keep(const Recording& recording, const RunSettings& settings,
                      const std::filesystem::path& result, const Execution& execution);

}  // namespace phdim
