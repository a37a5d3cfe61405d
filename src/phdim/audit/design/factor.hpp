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
  std::vector<double> values;       // each level's; empty if any level is a word
  bool has_blank = false;           // if so, that is the last level, and its value is NaN

  static Factor of(const Column& column, std::span<const uint32_t> rows);
  [[nodiscard]] bool is_ordered() const { return !values.empty(); }
  [[nodiscard]] bool varies_in(std::span<const uint32_t> runs) const;
  // The factor of these runs alone, with only the levels that they have.
  [[nodiscard]] Factor among(std::span<const uint32_t> runs) const;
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
  static Partition of_columns(std::span<const Column* const> columns,
                              std::span<const uint32_t> rows);
};

// Whether enough runs share their cell with another to test within cells: half of them, or 200.
bool has_replicates(const Partition& cells);

// Whether `cells` configurations are at least a quarter of all that the factors could make.
bool fills_a_grid(std::span<const Factor> factors, size_t cells);

// Whether a cell is empty, or None, NaN or the like.
bool is_blank(const Column& column, size_t row);

// Whether values are equal up to float32's rounding.
bool is_constant(std::span<const double> values);

Rows first_rows(size_t count);

template <class T>
std::vector<T> pick(const std::vector<T>& values, std::span<const uint32_t> rows) {
  std::vector<T> picked;
  picked.reserve(rows.size());
  for (const uint32_t row : rows) picked.push_back(values[row]);
  return picked;
}

}  // namespace phdim
