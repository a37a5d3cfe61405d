#include "phdim/run/data_shape.hpp"

#include <algorithm>
#include <array>

namespace phdim {
namespace {

constexpr std::array<std::pair<std::string_view, DataShape>, 5> kOfficial{{
    {"california", {8, 1, 1, 0, 16512, 4128}},
    {"mnist", {1, 28, 28, 10, 60000, 10000}},
    {"fashion-mnist", {1, 28, 28, 10, 60000, 10000}},
    {"cifar10", {3, 32, 32, 10, 50000, 10000}},
    {"cifar100", {3, 32, 32, 100, 50000, 10000}},
}};

}  // namespace

std::vector<std::string> known_datasets() {
  std::vector<std::string> names;
  names.reserve(kOfficial.size());
  for (const auto& entry : kOfficial) names.emplace_back(entry.first);
  return names;
}

std::optional<DataShape> official_shape(const RunSettings& settings) {
  for (auto [name, shape] : kOfficial) {
    if (name != settings.dataset) continue;
    if (settings.train_samples > 0) shape.train = settings.train_samples;
    return shape;
  }
  return std::nullopt;
}

size_t recorded_losses(const RunSettings& settings, const DataShape& data) {
  return settings.loss_samples > 0 ? std::min(settings.loss_samples, data.train) : data.train;
}

}  // namespace phdim
