#include "phdim/core/text.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <vector>

#include "phdim/core/error.hpp"

namespace phdim {
namespace {

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t substituted = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substituted, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

// Removes and returns a leading run of digits without its zeros, or else one character.
std::string_view take_token(std::string_view& text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  std::string_view token = text.substr(0, std::max<size_t>(digits, 1));
  text.remove_prefix(token.size());
  while (token.size() > 1 && token.front() == '0') token.remove_prefix(1);
  return token;
}

}  // namespace

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
  };
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    if (text.starts_with(kNoBreakSpace)) text.remove_prefix(kNoBreakSpace.size());
    if (text.ends_with(kNoBreakSpace)) text.remove_suffix(kNoBreakSpace.size());
  }
  return text;
}

std::string fold_name(std::string_view name) {
  std::string folded;
  for (const char letter : trim(name)) {
    if (letter == ' ' || letter == '_' || letter == '-') continue;
    folded += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return folded;
}

std::optional<size_t> find_name(std::string_view name, std::span<const std::string> known) {
  if (const auto exact = std::ranges::find(known, name); exact != known.end())
    return exact - known.begin();
  const auto alike = [folded = fold_name(name)](const std::string& other) {
    return fold_name(other) == folded;
  };
  if (std::ranges::count_if(known, alike) != 1) return std::nullopt;
  return std::ranges::find_if(known, alike) - known.begin();
}

size_t require_name(std::string_view name, std::span<const std::string> known,
                    std::string_view kind) {
  if (const auto found = find_name(name, known)) return *found;
  const std::string shown = printable(name);
  if (known.empty()) refuse("there is no {} '{}'", kind, shown);
  const auto nearest = std::ranges::min_element(known, {}, [&](const std::string& other) {
    return edit_distance(fold_name(shown), fold_name(printable(other)));
  });
  constexpr size_t kMostListed = 12;
  const std::string choices =
      known.size() > kMostListed
          ? ""
          : fmt::format(" (expected one of: {})",
                        printable(fmt::to_string(fmt::join(known, ", ")), 300));
  refuse("there is no {} '{}'; the nearest is '{}'{}", kind, shown, printable(*nearest), choices);
}

std::string printable(std::string_view text, size_t width) {
  std::u32string letters = utf8::utf8to32(utf8::replace_invalid(text.substr(0, 4 * width + 4)));
  std::ranges::replace_if(
      letters, [](char32_t code) { return code < 0x20 || (code >= 0x7f && code < 0xa0); }, U' ');
  if (letters.size() > width) letters = letters.substr(0, width - 1) + U'…';
  return utf8::utf32to8(letters);
}

bool natural_less(std::string_view left, std::string_view right) {
  const bool plain_less = left < right;
  while (!left.empty() && !right.empty()) {
    const std::string_view first = take_token(left);
    const std::string_view second = take_token(right);
    if (first == second) continue;
    const bool numbers = std::strchr("0123456789", first[0]) != nullptr &&
                         std::strchr("0123456789", second[0]) != nullptr;
    return numbers && first.size() != second.size() ? first.size() < second.size() : first < second;
  }
  return left.empty() && right.empty() ? plain_less : left.empty();
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::count(names, name) == 0) names.push_back(name);
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB", "PB"};
  size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits[unit]);
}

std::string format_duration(double seconds) {
  if (seconds < 99.5) return fmt::format("{:.0f} s", seconds);
  if (seconds < 99.5 * 60) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 48 * 3600) return fmt::format("{:.1f} h", seconds / 3600);
  return fmt::format("{:.0f} days", seconds / 86400);
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

double parse_bytes(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const std::string unit = fold_name(text.substr(end - text.data()));
  if (error == std::errc() && value > 0 && value < 1e18) {
    if (unit.empty() || unit == "b") return value;
    const size_t prefix = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    if (prefix != std::string_view::npos && (rest.empty() || rest == "b" || rest == "ib")) {
      return value * std::pow(rest == "ib" ? 1024 : 1000, prefix + 1);
    }
  }
  refuse("found '{}', expected a size such as 8GB or 512MiB", printable(text));
}

}  // namespace phdim
