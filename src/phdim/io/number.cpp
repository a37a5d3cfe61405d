#include "phdim/io/number.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <string>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

std::optional<double> parse_plain(std::string_view text, char point) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars_advanced(
      text.data(), end, value, fast_float::parse_options(fast_float::chars_format::general, point));
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

// Removes `separator` from between groups of three digits; leaves the text if it is not so grouped.
void remove_grouping(std::string& text, std::string_view separator) {
  const size_t start = text.starts_with('-') ? 1 : 0;
  const auto digits_end = [&](size_t from) {
    return std::min(text.find_first_not_of("0123456789", from), text.size());
  };
  size_t end = digits_end(start);
  if (end == start || end - start > 3 || text[start] == '0') return;
  std::string joined = text.substr(0, end);
  while (text.compare(end, separator.size(), separator) == 0) {
    const size_t group = end + separator.size();
    end = digits_end(group);
    if (end - group != 3) return;
    joined += text.substr(group, 3);
  }
  text = joined + text.substr(end);
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, DecimalMark mark) {
  const char point = mark == DecimalMark::kPoint ? '.' : ',';
  if (const auto plain = parse_plain(cell, point)) return plain;

  cell = trim(cell);
  for (const std::string_view wrapper : {"tensor(", "np.float32(", "np.float64("}) {
    if (cell.starts_with(wrapper) && cell.ends_with(')')) {
      cell.remove_prefix(wrapper.size());
      return parse_plain(cell.substr(0, cell.find_first_of(",)")), '.');
    }
  }
  const bool percent = cell.ends_with('%');
  if (percent) cell = trim(cell.substr(0, cell.size() - 1));
  if (cell.starts_with('+')) cell.remove_prefix(1);
  constexpr std::string_view kMinusSign = "−";
  std::string text = cell.starts_with(kMinusSign)
                         ? "-" + std::string(cell.substr(kMinusSign.size()))
                         : std::string(cell);
  for (const std::string_view separator : {point == '.' ? "," : ".", " ", "\u00a0", "\u202f", "'"})
    remove_grouping(text, separator);
  if (!percent) return parse_plain(text, point);
  // Shifting the exponent rounds once, so 97.5% is exactly the number that 0.975 is.
  if (const auto shifted = parse_plain(text + "e-2", point)) return shifted;
  const auto value = parse_plain(text, point);
  return value ? std::optional(*value / 100) : std::nullopt;
}

std::optional<DecimalMark> proven_decimal_mark(std::string_view cell) {
  const bool with_point = parse_number(cell, DecimalMark::kPoint).has_value();
  const bool with_comma = parse_number(cell, DecimalMark::kComma).has_value();
  if (with_point == with_comma) return std::nullopt;
  return with_point ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace phdim
