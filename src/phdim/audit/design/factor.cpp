#include "phdim/audit/design/factor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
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

bool is_blank(const Column& column, size_t row) {
  return std::isnan(column.numbers[row]) && marks_missing_number(column.text[row]);
}

Factor Factor::of(const Column& column, std::span<const uint32_t> rows) {
  const auto is_number = [&](uint32_t row) { return std::isfinite(column.numbers[row]); };
  const auto word_at = [&](uint32_t row) {  // "Adam" and "adam." are one level
    return boost::to_lower_copy(
        boost::trim_right_copy_if(column.text[row], [](char letter) { return letter == '.'; }),
        std::locale::classic());
  };
  // Each holds the first row of a level, and later its code.
  std::map<double, uint32_t> numbers;
  std::map<std::string, uint32_t, decltype(&natural_less)> words(natural_less);
  Factor factor{.name = column.name};
  for (const uint32_t row : rows) {
    if (is_number(row)) {
      numbers.try_emplace(column.numbers[row], row);
    } else if (is_blank(column, row)) {
      factor.has_blank = true;
    } else {
      words.try_emplace(word_at(row), row);
    }
  }
  const auto last_code = [&] { return static_cast<uint32_t>(factor.labels.size() - 1); };
  for (auto& [value, code] : numbers) {
    if (factor.values.empty() || !same_level(factor.values.back(), value)) {
      factor.values.push_back(value);
      factor.labels.push_back(label_of(value));
    }
    code = last_code();
  }
  for (auto& [word, code] : words) {
    factor.labels.push_back(column.text[code]);
    code = last_code();
  }
  if (factor.has_blank) {
    factor.labels.emplace_back("none");
    factor.values.push_back(kMissing);
  }
  if (!words.empty() || numbers.empty()) factor.values.clear();
  for (const uint32_t row : rows) {
    if (is_number(row)) {
      factor.codes.push_back(numbers[column.numbers[row]]);
    } else {
      factor.codes.push_back(is_blank(column, row) ? last_code() : words[word_at(row)]);
    }
  }
  return factor;
}

Factor Factor::among(std::span<const uint32_t> runs) const {
  const Partition levels = Partition::by(codes, runs);
  Factor factor{name, levels.of};
  for (const Rows& level : levels.parts) {
    const uint32_t code = codes[runs[level.front()]];
    factor.labels.push_back(labels[code]);
    if (is_ordered()) factor.values.push_back(values[code]);
    factor.has_blank = has_blank && code + 1 == labels.size();
  }
  return factor;
}

bool Factor::varies_in(std::span<const uint32_t> runs) const {
  return std::ranges::any_of(runs, [&](uint32_t run) { return codes[run] != codes[runs.front()]; });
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

Partition Partition::of_columns(std::span<const Column* const> columns,
                                std::span<const uint32_t> rows) {
  std::vector<Rows> codes;
  for (const Column* column : columns) codes.push_back(Factor::of(*column, rows).codes);
  std::vector<const Rows*> pointers;
  pointers.reserve(codes.size());
  for (const Rows& code : codes) pointers.push_back(&code);
  return by(pointers, first_rows(rows.size()));
}

bool has_replicates(const Partition& cells) {
  constexpr size_t kEnoughAlone = 200;  // their interval is then about ±0.2
  const auto alone = static_cast<size_t>(std::ranges::count(cells.parts, size_t{1}, &Rows::size));
  const size_t sharing = cells.of.size() - alone;
  return sharing > 0 && (sharing >= kEnoughAlone || sharing >= alone);
}

bool fills_a_grid(std::span<const Factor> factors, size_t cells) {
  double full = 1;
  size_t varying = 0;
  for (const Factor& factor : factors) {
    full *= static_cast<double>(factor.labels.size());
    varying += factor.labels.size() > 1 ? 1 : 0;
  }
  // Beside one continuous setting, a search has as many levels as runs.
  const bool each_level_recurs = std::ranges::all_of(
      factors, [&](const Factor& factor) { return 2 * factor.labels.size() <= cells; });
  return varying > 1 && each_level_recurs && full <= 4 * static_cast<double>(cells);
}

bool is_constant(std::span<const double> values) {
  if (values.empty()) return true;
  const auto [low, high] = std::ranges::minmax(values);
  const bool whole =
      std::ranges::all_of(values, [](double value) { return value == std::floor(value); });
  return high - low <= (whole ? 0 : kFloat32Rounding * std::abs(high));
}

}  // namespace phdim
