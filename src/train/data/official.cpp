#include "train/data/official.hpp"

#include <algorithm>

#include "phdim/core/error.hpp"
#include "train/data/formats.hpp"

namespace phdim {
namespace {

Samples idx_samples(const Files& files, const std::string& part, const DataShape& shape) {
  const auto parse = [&](const std::string& name) {
    return at_place(name, [&] { return parse_idx(files.at(name)); });
  };
  const MatrixView images = parse(part + "-images-idx3-ubyte").matrix;
  const MatrixView labels = parse(part + "-labels-idx1-ubyte").matrix;
  if (images.columns != shape.inputs() || labels.columns != 1 || labels.rows != images.rows) {
    refuse(
        "{}: found {} images of {} pixels and {} labels, expected one label for each image of {}",
        part, images.rows, images.columns, labels.rows * labels.columns, shape.inputs());
  }
  const std::vector<float> classes = labels.to_floats();
  return {images, {classes.begin(), classes.end()}};
}

// The records of all files whose names do, or do not, begin with "test".
Samples cifar_samples(const Files& files, bool test, size_t label_bytes) {
  std::string records;
  for (const auto& file : files) {
    if (file.first.starts_with("test") != test) continue;
    at_place(file.first, [&] { return parse_cifar(file.second, label_bytes); });
    records += file.second.view;
  }
  return parse_cifar(Bytes::owning(std::move(records)), label_bytes);
}

}  // namespace

RawData read_official(const RunSettings& settings, const Files& files) {
  RawData data{.shape = official_shape(settings).value_or(DataShape())};
  const auto set_pixel_statistics = [&](const std::vector<double>& means,
                                        const std::vector<double>& deviations) {
    for (const double mean : means) data.means.push_back(255 * mean);
    for (const double deviation : deviations) data.deviations.push_back(255 * deviation);
  };
  if (settings.dataset == "california") {
    data.train = at_place("cal_housing.data",
                          [&] { return parse_california(files.at("cal_housing.data").view); });
  } else if (settings.dataset.starts_with("cifar")) {
    const bool ten = data.shape.classes == 10;
    data.train = cifar_samples(files, false, ten ? 1 : 2);
    data.test = cifar_samples(files, true, ten ? 1 : 2);
    ten ? set_pixel_statistics({0.491, 0.482, 0.447}, {0.247, 0.243, 0.262})
        : set_pixel_statistics({0.507, 0.487, 0.441}, {0.268, 0.257, 0.276});
  } else {
    data.train = idx_samples(files, "train", data.shape);
    data.test = idx_samples(files, "t10k", data.shape);
    if (settings.dataset == "mnist") set_pixel_statistics({0.1307}, {0.3081});
    if (settings.dataset == "fashion-mnist") set_pixel_statistics({0.2860}, {0.3530});
  }
  for (const Samples* samples : {&data.train, &data.test}) {
    const auto bad = std::ranges::find_if(samples->targets, [&](double label) {
      return data.shape.classes > 0 && label >= static_cast<double>(data.shape.classes);
    });
    if (bad != samples->targets.end())
      refuse("record {} has the label {}, expected 0 to {}", bad - samples->targets.begin() + 1,
             *bad, data.shape.classes - 1);
  }
  return data;
}

}  // namespace phdim
