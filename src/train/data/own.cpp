#include "train/data/own.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/npy.hpp"
#include "phdim/io/table_file.hpp"
#include "train/data/own_table.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

std::optional<Array> find_array(const fs::path& folder, const std::string& name) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path& path = entry.path();
    if (fold_name(path.filename().string()) != fold_name(name + ".npy")) continue;
    return at_place(path.filename().string(), [&] { return parse_npy(read_file(path)); });
  }
  return std::nullopt;
}

Samples read_arrays(const fs::path& folder, const std::string& suffix, RawData& data) {
  const auto inputs = find_array(folder, "x" + suffix);
  const auto targets = find_array(folder, "y" + suffix);
  if (!inputs || !targets)
    refuse("expected x.npy and y.npy, or x_train.npy, y_train.npy, x_test.npy and y_test.npy");
  if (targets->matrix.rows != inputs->matrix.rows || targets->matrix.columns != 1) {
    refuse("y{}.npy has {} rows of {}, expected one target for each of the {} samples", suffix,
           targets->matrix.rows, targets->matrix.columns, inputs->matrix.rows);
  }
  const std::vector<size_t>& axes = inputs->shape;
  if (axes.size() > 2 && inputs->fortran_order)
    refuse("x{}.npy holds images in Fortran order; save np.ascontiguousarray(x)", suffix);
  DataShape shape{inputs->matrix.columns};
  data.channels_last = axes.size() == 4 && axes[3] < axes[1];
  if (axes.size() == 3) shape = {1, axes[1], axes[2]};
  if (axes.size() == 4)
    shape = data.channels_last ? DataShape{axes[3], axes[1], axes[2]}
                               : DataShape{axes[1], axes[2], axes[3]};
  if (data.shape.channels > 0 && nlohmann::json(shape) != nlohmann::json(data.shape))
    refuse("the samples of x_test.npy and x_train.npy differ in shape");
  data.shape = shape;
  Samples samples{inputs->matrix, {}};
  for (size_t row = 0; row < targets->matrix.rows; ++row) {
    samples.targets.push_back(targets->matrix.at(row, 0));
    if (!std::isfinite(samples.targets.back()))
      refuse("y{}.npy, row {}: found {}, expected a finite number", suffix, row + 1,
             samples.targets.back());
  }
  return samples;
}

// Targets pass for classes if they are consecutive whole numbers from 0 or 1, or just two values.
void decide_task(const RunSettings& settings, bool text_targets, RawData& data) {
  std::map<double, size_t> classes;
  for (const Samples* samples : {&data.train, &data.test}) {
    for (const double target : samples->targets) classes[target];
  }
  if (classes.size() < 2)
    refuse("found {}, expected at least 2", count_of(classes.size(), "different target"));
  bool consecutive = classes.size() <= std::min(kMostLevels, data.train.targets.size() / 4);
  const double first = classes.begin()->first == 1 ? 1 : 0;
  size_t next = 0;
  for (auto& [target, label] : classes) {
    label = next++;
    consecutive = consecutive && target == first + static_cast<double>(label);
  }
  if (text_targets && settings.task == "regression")
    refuse("the targets are text, and a regression needs numbers");
  data.standardise_targets = settings.task == "auto"
                                 ? !(text_targets || consecutive || classes.size() == 2)
                                 : settings.task == "regression";
  if (settings.task == "auto")
    data.notes.push_back(fmt::format(
        "taken as {}; set `task` if that is wrong",
        data.standardise_targets ? "a regression" : fmt::format("{} classes", classes.size())));
  if (data.standardise_targets) return;
  data.shape.classes = classes.size();
  for (Samples* samples : {&data.train, &data.test}) {
    for (double& target : samples->targets) target = static_cast<double>(classes[target]);
  }
}

}  // namespace

RawData read_own(const RunSettings& settings, const fs::path& path) {
  RawData data;
  bool text_targets = false;
  if (path.extension() == ".npy") refuse("give the folder that holds x.npy and y.npy");
  if (!fs::is_directory(path)) {
    text_targets = read_samples_of_table(read_table(path), settings.target, data);
  } else if (find_array(path, "x_train")) {
    data.train = read_arrays(path, "_train", data);
    if (find_array(path, "x_test")) data.test = read_arrays(path, "_test", data);
  } else {
    data.train = read_arrays(path, "", data);
  }
  decide_task(settings, text_targets, data);
  return data;
}

}  // namespace phdim
