#include "phdim/audit/design/gap.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "phdim/audit/design/column_name.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// 0.98 − 0.95 and 0.97 − 0.94 are a tie, which binary rounding must not break. So a difference
// keeps only the 14 digits that its terms can vouch for.
double decimal_difference(double first, double second) {
  const double difference = std::abs(first - second);
  const double larger = std::max(std::abs(first), std::abs(second));
  const double unit = std::pow(10.0, std::floor(std::log10(larger)) - 13);
  if (!std::isnormal(unit)) return difference;
  return std::stod(fmt::format("{:.13e}", std::round(difference / unit) * unit));
}

bool is_accuracy(const Column& column) {
  const ColumnName name(column.name);
  return name.has("acc accuracy top1 top5") && !name.has("err error loss");
}

// Only an accuracy shows its unit: above 1 it is a percentage. A few below that are runs at chance.
bool holds_percentages(const Column& accuracy) {
  const auto above =
      std::ranges::count_if(accuracy.numbers, [](double value) { return value > 1; });
  const auto fractions = std::ranges::count_if(
      accuracy.numbers, [](double value) { return value > 0.3 && value < 0.95; });
  if (above > 0 && 10 * fractions > above)
    refuse("column '{}' mixes fractions and percentages; give every row one unit",
           printable(accuracy.name));
  return above > 0;
}

}  // namespace

std::vector<double> gaps_of(const Roles& roles, Notes& notes) {
  const Column& first = *roles.gap.front();
  const Column& second = *roles.gap.back();
  std::vector<double> gaps = roles.table.numbers(first);
  if (roles.gap.size() == 1) return gaps;
  std::vector<double> others = roles.table.numbers(second);

  const auto is_loss = [](const Column& column) {
    return ColumnName(column.name).has("loss err error");
  };
  if ((is_accuracy(first) && is_loss(second)) || (is_loss(first) && is_accuracy(second)))
    refuse("'{}' and '{}' are different scores, so their difference is no gap",
           printable(first.name), printable(second.name));
  if (is_accuracy(first) && is_accuracy(second) &&
      holds_percentages(first) != holds_percentages(second)) {
    const bool first_is_percent = holds_percentages(first);
    for (double& value : first_is_percent ? gaps : others) value /= 100;
    notes.push_back({Note::Kind::kPercentages, {first_is_percent ? first.name : second.name}});
  }
  const auto count = [&](auto compare) {
    return static_cast<size_t>(
        std::transform_reduce(gaps.begin(), gaps.end(), others.begin(), 0, std::plus(), compare));
  };
  const size_t fewer = std::min(count(std::less()), count(std::greater()));
  if (10 * fewer > gaps.size())
    notes.push_back({Note::Kind::kGapChangesSign, names_of(roles.gap), fewer});
  std::ranges::transform(gaps, others, gaps.begin(), decimal_difference);
  return gaps;
}

}  // namespace phdim
