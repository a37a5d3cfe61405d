#include "phdim/measure/coordinates.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>

#include "phdim/core/error.hpp"
#include "phdim/measure/distance_kernel.hpp"

namespace phdim {
namespace {

constexpr size_t kSurveyColumns = 2048;
constexpr size_t kWidestPanel = 8 * kPanelColumns;

[[noreturn]] void refuse_first_bad_value(const MatrixView& points, size_t column) {
  size_t row = 0;
  while (std::isfinite(points.at(row, column))) ++row;
  refuse("row {}, column {} (counted from 1): found {}, expected a finite number", row + 1,
         column + 1, points.at(row, column));
}

// Zero for a constant column.
struct Magnitudes {
  double smallest = 0;
  double largest = 0;
};

// Returns whether float32 holds all values of the columns that vary.
template <class T>
bool survey_columns(const MatrixView& points, size_t first, std::span<Magnitudes> magnitudes) {
  const size_t count = magnitudes.size();
  constexpr T kHuge = std::numeric_limits<T>::max();
  std::array<T, kSurveyColumns> smallest;
  smallest.fill(kHuge);
  std::array<T, kSurveyColumns> buffer;
  std::array<T, kSurveyColumns> low;
  points.read(0, first, std::span(low).first(count));
  std::array<T, kSurveyColumns> high = low;
  std::array<T, kSurveyColumns> rounding{};  // NaN once a value is not finite
  for (size_t row = 0; row < points.rows; ++row) {
    const T* values = points.peek(row, first, std::span(buffer).first(count));
    for (size_t column = 0; column < count; ++column) {
      const T value = values[column];
      low[column] = value < low[column] ? value : low[column];
      high[column] = value > high[column] ? value : high[column];
      const T size = value == 0 ? kHuge : std::abs(value);
      smallest[column] = size < smallest[column] ? size : smallest[column];
      rounding[column] += std::abs(value - static_cast<float>(value));
    }
  }
  bool fit = true;
  for (size_t column = 0; column < count; ++column) {
    if (std::isnan(rounding[column])) refuse_first_bad_value(points, first + column);
    if (low[column] == high[column]) continue;
    magnitudes[column] = {smallest[column], std::max(-low[column], high[column])};
    fit = fit && rounding[column] == 0;
  }
  return fit;
}

}  // namespace

Coordinates survey_coordinates(const MatrixView& points, const Execution& execution) {
  std::vector<Magnitudes> magnitudes(points.columns);
  std::atomic<bool> fit = true;
  const auto survey = fits_float32(points.type) ? survey_columns<float> : survey_columns<double>;
  const size_t step = std::clamp(round_up(points.columns / execution.thread_count(), 64),
                                 size_t{64}, kSurveyColumns);
  parallel_for(divide_up(points.columns, step), execution, "reading", [&](size_t piece) {
    const size_t first = piece * step;
    if (!survey(points, first,
                std::span(magnitudes).subspan(first, std::min(step, points.columns - first))))
      fit = false;
  });

  Coordinates coordinates{.smallest = HUGE_VAL, .fit_float32 = fit};
  auto& panels = coordinates.panels;
  for (size_t column = 0; column < points.columns; ++column) {
    if (magnitudes[column].largest == 0) continue;
    if (panels.empty() || panels.back().offsets.size() == kPanelColumns ||
        column - panels.back().first >= kWidestPanel)
      panels.push_back({column, {}});
    Panel& panel = panels.back();
    const auto offset = static_cast<uint32_t>(column - panel.first);
    panel.offsets.push_back(offset);
    panel.bits.resize(offset / 8 + 8);  // Highway may read eight bytes at once
    panel.bits[offset / 8] |= 1 << offset % 8;
    coordinates.largest = std::max(coordinates.largest, magnitudes[column].largest);
    coordinates.smallest = std::min(coordinates.smallest, magnitudes[column].smallest);
    ++coordinates.varying;
  }
  return coordinates;
}

double safe_scale(double largest, bool in_float32) {
  return largest == 0
             ? 1
             : std::ldexp(1.0, std::min(40 - std::ilogb(largest), in_float32 ? 127 : 1000));
}

}  // namespace phdim
