#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "phdim/core/text.hpp"

namespace phdim {

enum class Metric : uint8_t { kEuclidean, kManhattan, kPrecomputed };

inline Metric metric_named(std::string_view name) {
  const std::array<std::string, 3> names{"euclidean", "manhattan", "precomputed"};
  return static_cast<Metric>(require_name(name, names, "metric"));
}

inline std::optional<Metric> metric_if_named(const std::optional<std::string>& name) {
  return name ? std::optional(metric_named(*name)) : std::nullopt;
}

}  // namespace phdim
