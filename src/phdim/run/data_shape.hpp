#pragma once

#include <optional>
#include <string>
#include <vector>

#include "phdim/io/json.hpp"
#include "phdim/run/settings.hpp"

namespace phdim {

// The size of a data set. A plain vector of features has height and width 1.
struct DataShape {
  size_t channels = 0;
  size_t height = 1;
  size_t width = 1;
  size_t classes = 0;  // 0 for regression
  size_t train = 0;
  size_t test = 0;

  [[nodiscard]] size_t inputs() const { return channels * height * width; }
  [[nodiscard]] size_t outputs() const { return classes > 0 ? classes : 1; }
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DataShape, channels, height, width, classes, train, test)

std::vector<std::string> known_datasets();

// The size of an official data set, for planning without reading it. None for the user's own.
std::optional<DataShape> official_shape(const RunSettings& settings);

// How many training samples have their loss recorded.
size_t recorded_losses(const RunSettings& settings, const DataShape& data);

}  // namespace phdim
