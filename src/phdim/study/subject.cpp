#include "phdim/study/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

bool varies(const Plan& plan, const std::string& setting) {
  const Json first = plan.runs.front().settings.value(setting, Json());
  return std::ranges::any_of(plan.runs, [&](const PlannedRun& run) {
    return run.settings.value(setting, Json()) != first;
  });
}

// The script's name alone, since a report is shared, and a command or a setting may hold a token.
std::string describe_own_trainer(const Plan& plan) {
  const auto script = std::ranges::find_if(
      plan.command, [](const std::string& word) { return word.ends_with(".py"); });
  const std::filesystem::path program =
      script != plan.command.end() ? *script : plan.command.front();
  std::string text = "trained by " + printable(program.filename().string());
  for (const char* setting : {"model", "arch", "dataset"}) {
    const Json value = plan.runs.front().settings.value(setting, Json());
    if (value.is_string() && !varies(plan, setting))
      text += fmt::format(", {} {}", setting,
                          printable(std::filesystem::path(plain_text(value)).filename().string()));
  }
  return text;
}

std::string describe_built_in(const Plan& plan) {
  const RunSettings run = RunSettings::from_json(plan.runs.front().settings);
  const bool one_model = !varies(plan, "model");
  std::string text = "several models";
  if (one_model)
    text =
        run.model == "fcn" ? "a fully connected network" : "the convolutional network " + run.model;
  if (one_model && run.model == "fcn" && !varies(plan, "depth"))
    text += " of " + count_of(run.depth, "layer");
  if (one_model && !varies(plan, "width")) text += fmt::format(", {} wide", run.layer_width());
  text += ", trained on ";
  if (run.train_samples > 0 && !varies(plan, "train_samples"))
    text += count_of(run.train_samples, "sample") + " of ";
  text += varies(plan, "dataset") ? "several data sets"
                                  : std::filesystem::path(run.dataset).lexically_normal().string();
  if (run.label_noise > 0 && !varies(plan, "label_noise"))
    text += fmt::format(", with {:g}% of the labels changed", 100 * run.label_noise);
  return text;
}

std::string describe_gap(const Plan& plan, const Table& table) {
  const std::string of_loss = "the difference between test and training loss";
  if (plan.own_trainer || plan.audit.gap.size() != 1) return "";
  if (plan.audit.gap.front() != "gap") return plan.audit.gap.front() == "loss_gap" ? of_loss : "";
  const bool classifies = std::ranges::any_of(table.require("test_accuracy").numbers,
                                              [](double value) { return !std::isnan(value); });
  return classifies ? "the difference between training and test accuracy" : of_loss;
}

}  // namespace

Subject subject_of(const Plan& plan, const Table& table) {
  return {std::filesystem::path(plan.name).filename(),
          plan.own_trainer ? describe_own_trainer(plan) : describe_built_in(plan),
          describe_gap(plan, table)};
}

}  // namespace phdim
