#include "phdim/audit/factor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// Whole numbers, such as seeds, are exact however large.
bool same_level(double first, double second) {
  const bool whole = first == std::floor(first) && second == std::floor(second);
  return first == second ||
         (!whole && std::abs(first - second) <= kFloat32Rounding * std::abs(first));
}

std::string label_of(double value) {
  return value == std::floor(value) ? fmt::to_string(value) : fmt::format("{:.7g}", value);
}

}  // namespace

Rows first_rows(size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0U);
  return rows;
}

Factor Factor::of(const Column& column, std::span<const uint32_t> rows) {
  std::map<double, uint32_t> numbers;
  std::map<std::string, uint32_t, decltype(&natural_less)> words(natural_less);
  const auto word_at = [&](uint32_t row) {  // Adam and adam are one level
    std::string word = column.text[row];
    std::ranges::transform(word, word.begin(), [](char letter) {
      return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    });
    return word;
  };
  for (const uint32_t row : rows) {
    std::isfinite(column.numbers[row]) ? void(numbers[column.numbers[row]])
                                       : void(words.try_emplace(word_at(row), row));
  }
  Factor factor{.name = column.name};
  for (auto& [value, code] : numbers) {
    if (factor.values.empty() || !same_level(factor.values.back(), value)) {
      factor.values.push_back(value);
      factor.labels.push_back(label_of(value));
    }
    code = static_cast<uint32_t>(factor.labels.size() - 1);
  }
  for (auto& word : words) {
    factor.values.clear();
    factor.labels.push_back(word.first.empty() ? "(empty)" : column.text[word.second]);
    word.second = static_cast<uint32_t>(factor.labels.size() - 1);
  }
  for (const uint32_t row : rows)
    factor.codes.push_back(std::isfinite(column.numbers[row]) ? numbers[column.numbers[row]]
                                                              : words[word_at(row)]);
  return factor;
}

Partition Partition::by(std::span<const std::vector<uint32_t>* const> codes,
                        std::span<const uint32_t> rows) {
  const auto less = [&](uint32_t first, uint32_t second) {
    for (const auto* code : codes) {
      if ((*code)[rows[first]] != (*code)[rows[second]])
        return (*code)[rows[first]] < (*code)[rows[second]];
    }
    return false;
  };
  Rows order = first_rows(rows.size());
  std::ranges::stable_sort(order, less);
  Partition partition{std::vector<uint32_t>(rows.size()), {}};
  for (const uint32_t run : order) {
    if (partition.parts.empty() || less(partition.parts.back().back(), run))
      partition.parts.emplace_back();
    partition.parts.back().push_back(run);
    partition.of[run] = static_cast<uint32_t>(partition.parts.size() - 1);
  }
  return partition;
}

Partition Partition::by(const std::vector<uint32_t>& codes, std::span<const uint32_t> rows) {
  return by(std::vector{&codes}, rows);
}

}  // namespace phdim
