// How phdim, Weights & Biases, MLflow, Optuna, Ray Tune and Slurm mark the state of a run.
#pragma once

#include <cstdint>

#include "phdim/core/table.hpp"

namespace phdim {

enum class Completion : uint8_t {
  kFinished,
  kUnfinished,  // it has failed, was stopped, or is still going
  kOther,       // max_steps, or a word of the user's own
};

Completion completion_of(std::string_view cell);

// Whether a column is named as one of states, and has a word that is known as one.
bool tells_states(const Column& column);

}  // namespace phdim
