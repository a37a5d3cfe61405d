#include "phdim/run/settings.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/run/data_shape.hpp"

namespace phdim {
namespace {

using Check = std::function<Json(const Json&)>;

[[noreturn]] void refuse_value(const Json& value, std::string_view expected) {
  refuse("found {}, expected {}", printable(value.dump()), expected);
}

Check whole(double lowest, double highest) {
  return [=](const Json& value) -> Json {
    const double number = value.is_number() ? value.get<double>() : NAN;
    if (!(number >= lowest && number <= highest && number == std::floor(number))) {
      refuse_value(value, fmt::format("a whole number from {:.0f} to {:.0f}", lowest, highest));
    }
    return static_cast<uint64_t>(number);
  };
}

Check real(double lowest, double highest) {
  return [=](const Json& value) -> Json {
    const double number = value.is_number() ? value.get<double>() : NAN;
    if (!(number >= lowest && number <= highest)) {
      refuse_value(value, fmt::format("a number from {:g} to {:g}", lowest, highest));
    }
    return number;
  };
}

std::string text(const Json& value) {
  if (!value.is_string() || value.get<std::string>().empty()) refuse_value(value, "text in quotes");
  return value;
}

Check one_of(const std::vector<std::string>& choices) {
  return [=](const Json& value) -> Json {
    return choices[require_name(text(value), choices, "choice")];
  };
}

Check list_of(const Check& check) {
  return [=](const Json& value) {
    Json list = Json::array();
    for (const Json& item : value.is_array() ? value : Json::array({value}))
      list.push_back(check(item));
    return list;
  };
}

Json dataset_name(const Json& value) {
  const std::string name = text(value);
  const std::vector<std::string> known = known_datasets();
  const bool is_path = name.find_first_of("/.") != std::string::npos;
  try {
    return is_path ? name : known[require_name(name, known, "data set")];
  } catch (const InputError& error) {
    refuse("{}; for a folder of your own, write ./{}", error.what(), printable(name));
  }
}

Json measure_name(const Json& value) {
  columns_named(std::vector{text(value)});
  return value;
}

Json byte_count(const Json& value) {
  return value.is_string() ? Json(parse_bytes(text(value))) : real(1e6, 1e18)(value);
}

struct Setting {
  std::string name;
  Check check;
  Json default_value;
  std::function<void(RunSettings&, const Json&)> assign;

  template <class T>
  Setting(std::string key, T RunSettings::*member, Check rule)
      : name(std::move(key)),
        check(std::move(rule)),
        default_value(RunSettings().*member),
        assign([member](RunSettings& settings, const Json& value) {
          value.get_to(settings.*member);
        }) {}
};

const std::vector<Setting>& all_settings() {
  using S = RunSettings;
  static const std::vector<Setting> settings{
      {"dataset", &S::dataset, dataset_name},
      {"target", &S::target, text},
      {"task", &S::task, one_of({"auto", "classification", "regression"})},
      {"train_samples", &S::train_samples, whole(0, 1e9)},
      {"label_noise", &S::label_noise, real(0, 1)},
      {"model", &S::model, one_of({"fcn", "alexnet", "cnn"})},
      {"depth", &S::depth, whole(1, 1000)},
      {"width", &S::width, whole(1, 65536)},
      {"init", &S::init, one_of({"standard", "adversarial"})},
      {"dropout", &S::dropout, real(0, 0.99)},
      {"optimizer", &S::optimizer, one_of({"sgd", "adam", "adamw"})},
      {"learning_rate", &S::learning_rate, real(1e-12, 1e12)},
      {"momentum", &S::momentum, real(0, 0.999)},
      {"weight_decay", &S::weight_decay, real(0, 1e3)},
      {"batch_size", &S::batch_size, whole(1, 1e7)},
      {"seed", &S::seed, whole(0, 1e15)},
      {"max_steps", &S::max_steps, whole(0, 1e10)},
      {"check_every", &S::check_every, whole(1, 1e10)},
      {"iterates", &S::iterates, whole(2, limits::kPoints)},
      {"loss_samples", &S::loss_samples, whole(0, 1e9)},
      {"loss_tolerance", &S::loss_tolerance, real(0, 0.5)},
      {"memory_budget", &S::memory_budget, byte_count},
      {"measures", &S::measures, list_of(measure_name)},
      {"alpha", &S::alpha, real(1e-3, 100)},
      {"draws", &S::draws, whole(1, limits::kDraws)},
      {"scale", &S::scale, real(1e-30, 1e30)},
      {"keep", &S::keep, list_of(one_of({"distances", "trajectory"}))},
      {"device", &S::device, one_of({"auto", "cpu", "cuda"})},
      {"threads", &S::threads, whole(1, 1024)},
  };
  return settings;
}

const Setting& setting_named(std::string_view name) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list;
    for (const Setting& setting : all_settings()) list.push_back(setting.name);
    return list;
  }();
  return all_settings()[require_name(name == "lr" ? "learning_rate" : name, names, "setting")];
}

}  // namespace

std::pair<std::string, Json> checked_setting(std::string_view name, const Json& value) {
  const Setting& setting = setting_named(name);
  return {setting.name, at_place(setting.name, [&] { return setting.check(value); })};
}

RunSettings RunSettings::from_json(const Json& settings) {
  if (!settings.is_object()) refuse_value(settings, "an object of settings");
  RunSettings run;
  for (const auto& item : settings.items()) {
    setting_named(item.key()).assign(run, checked_setting(item.key(), item.value()).second);
  }
  return run;
}

size_t RunSettings::layer_width() const {
  if (width > 0) return width;
  return model == "fcn" ? 200 : 64;
}

double RunSettings::optimizer_momentum() const {
  if (momentum >= 0) return momentum;
  return optimizer == "sgd" ? 0 : 0.9;
}

std::vector<std::string> RunSettings::trajectory_measures() const {
  return names_where(columns(), &Measure::is_of_trajectory);
}

std::vector<std::string> RunSettings::model_measures() const {
  return names_where(columns(), &Measure::is<Measure::OfModel>);
}

MeasureOptions RunSettings::measure_options() const {
  return {alpha, draws, scale > 0 ? std::optional(scale) : std::nullopt};
}

bool is_readout_setting(std::string_view name) { return name == "measures" || name == "keep"; }

RunSettings readout_settings(const Json& settings) {
  Json readout = Json::object();
  for (const auto& item : settings.items()) {
    if (is_readout_setting(item.key())) readout[item.key()] = item.value();
  }
  return RunSettings::from_json(readout);
}

Json without_readout(const Json& settings) {
  Json rest = Json::object();
  for (const auto& item : settings.items()) {
    if (!is_readout_setting(item.key())) rest[item.key()] = item.value();
  }
  return rest;
}

Json without_defaults(const Json& settings) {
  RunSettings defaults;
  defaults.model = settings.value("model", defaults.model);
  defaults.optimizer = settings.value("optimizer", defaults.optimizer);
  const Json dependent{{"width", defaults.layer_width()},
                       {"momentum", defaults.optimizer_momentum()}};
  Json changed = Json::object();
  for (const auto& item : settings.items()) {
    const Json standard = dependent.value(item.key(), setting_named(item.key()).default_value);
    if (item.value() != standard) changed[item.key()] = item.value();
  }
  return changed;
}

}  // namespace phdim
