#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "phdim/core/error.hpp"
#include "phdim/io/json.hpp"
#include "phdim/measure/measure_columns.hpp"

namespace phdim {

// What phdim-train is told about one run. A run's id leaves out settings at their default, so
// these defaults are part of the results folder's format and never change.
struct RunSettings {
  std::string dataset = "california";
  std::string target;  // the column to predict, if `dataset` is a table
  std::string task = "auto";
  size_t train_samples = 0;  // 0: all
  double label_noise = 0;

  std::string model = "fcn";
  size_t depth = 5;
  size_t width = 0;  // 0: the paper's, 200 for an FCN and 64 channels otherwise
  std::string init = "standard";
  double dropout = 0;

  std::string optimizer = "sgd";
  double learning_rate = 0.01;
  double momentum = -1;  // negative: the optimizer's usual, 0 for SGD and 0.9 as Adam's β₁
  double weight_decay = 0;
  size_t batch_size = 128;
  uint64_t seed = 0;
  size_t max_steps = 1'000'000;
  size_t check_every = 0;  // 0: the paper's, 2,000 for regression and 10,000 for classification

  size_t iterates = 5000;
  size_t loss_samples = 0;    // 0: all
  double loss_tolerance = 0;  // 0: every loss
  double memory_budget = 16e9;
  std::vector<std::string> measures;
  double alpha = 1;
  int draws = 4;
  double scale = 0;  // 0: √(training samples)
  std::vector<std::string> keep;

  std::string device = "auto";
  int threads = 1;

  static RunSettings from_json(const Json& settings);
  [[nodiscard]] size_t layer_width() const;
  [[nodiscard]] double optimizer_momentum() const;
  // All that is measured: `measures`, and what every run gives.
  [[nodiscard]] MeasureColumns columns() const { return run_columns(measures, true); }
  [[nodiscard]] std::vector<std::string> trajectory_measures() const;
  [[nodiscard]] std::vector<std::string> model_measures() const;
  [[nodiscard]] MeasureOptions measure_options() const;
};

// A setting that does not suit the data or the other settings. A spec adds its line.
class UnsuitableSetting : public InputError {
 public:
  UnsuitableSetting(const char* name, const std::string& why)
      : InputError(name + (": " + why)), name_(name) {}

  [[nodiscard]] const char* name() const { return name_; }

 private:
  const char* name_;  // a literal
};

// The name and value of a setting as they are stored: "Batch Size" = 32.0 becomes batch_size = 32.
// Refuses an unknown name, and a value of the wrong kind or out of range.
std::pair<std::string, Json> checked_setting(std::string_view name, const Json& value);

// Settings that say what is read from a run and stored. They do not change its training.
bool is_readout_setting(std::string_view name);

// The settings that say how a recording is measured. A user's own trainer shares these.
RunSettings readout_settings(const Json& settings);

// Drops the readout settings.
Json without_readout(const Json& settings);

// Drops the settings that have their default value.
Json without_defaults(const Json& settings);

}  // namespace phdim
