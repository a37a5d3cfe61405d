// The measures of a run that need no trajectory. So they can be added once it has finished.
#pragma once

#include <filesystem>

#include "phdim/core/execution.hpp"
#include "train/run_setup.hpp"

namespace phdim {

// These add to the result's measures what the settings ask for, and it lacks.
void add_model_measures(Json& result, const RunSetup& setup, const Network& trained,
                        const Execution& execution);
void add_training_measures(Json& result, const RunSettings& settings);

// The stored record of a finished run, with both kinds added from the weights beside it.
Json add_baselines(const std::filesystem::path& record, const RunSetup& setup,
                   const Execution& execution);

}  // namespace phdim
