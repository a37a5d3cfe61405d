#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "phdim/core/table.hpp"

namespace phdim {

// Numbers this close, relatively, may be one number that passed through float32.
inline constexpr double kFloat32Rounding = 2e-7;

using Rows = std::vector<uint32_t>;

// A hyperparameter or a seed: a column read as levels.
struct Factor {
  std::string name;
  std::vector<uint32_t> codes;      // each run's level
  std::vector<std::string> labels;  // each level's, in ascending order
  std::vector<double> values;       // each level's; empty if any level is text

  static Factor of(const Column& column, std::span<const uint32_t> rows);
  // Like batch_size=32.
  [[nodiscard]] std::string group_name(size_t level) const { return name + "=" + labels[level]; }
};

// Some runs, divided into those that agree on some codes. Runs are counted by their place in
// `rows`.
struct Partition {
  std::vector<uint32_t> of;  // each run's part; parts are numbered in the order of their codes
  std::vector<Rows> parts;

  static Partition by(std::span<const std::vector<uint32_t>* const> codes,
                      std::span<const uint32_t> rows);
  static Partition by(const std::vector<uint32_t>& codes, std::span<const uint32_t> rows);
};

Rows first_rows(size_t count);

template <class T>
std::vector<T> pick(const std::vector<T>& values, std::span<const uint32_t> rows) {
  std::vector<T> picked;
  picked.reserve(rows.size());
  for (const uint32_t row : rows) picked.push_back(values[row]);
  return picked;
}

}  // namespace phdim
