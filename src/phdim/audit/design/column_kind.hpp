// What a column is, as far as its name and its cells tell. The names are those that people use,
// and those in the exports of Weights & Biases, MLflow, Optuna and Ray Tune.
#pragma once

#include <cstdint>

#include "phdim/core/table.hpp"

namespace phdim {

enum class ColumnKind : uint8_t {
  kIdentifier,  // of a row or a run
  kTime,
  kBookkeeping,  // who ran it and where, or a remark on another column
  kState,        // whether the run has finished
  kCondition,    // another fact about how the run went, which replicates must share
  kReplicate,    // a seed or a fold
  kCounter,      // the epoch or step that the row describes
  kSetting,
  kHeldOut,  // a score on data that was not trained on
  kGap,      // a generalization gap
  kOther,
};

ColumnKind kind_of(const Column& column, const Table& table);

// Whether a tracking tool has marked a column as a setting.
bool has_settings_prefix(const Column& column, const Table& table);

// Whether a name speaks of something that training produces, such as a loss or a norm.
bool names_a_result(std::string_view name);

// Whether `name` is NAME_std_error of a column NAME. That is no measure, unless the user says so.
bool is_error_of_another(const Table& table, std::string_view name);

}  // namespace phdim
