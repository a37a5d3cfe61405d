// Numbers as people and their tools write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace phdim {

enum class DecimalMark : uint8_t { kPoint, kComma };

// Reads 0.5, +5e-1, 50%, tensor(0.5), and with the right mark 0,5 or 1,234.5 or 1.234,5.
std::optional<double> parse_number(std::string_view cell, DecimalMark mark = DecimalMark::kPoint);

// The mark that a cell proves, if it is a number under only one of them. 1,024 proves nothing.
std::optional<DecimalMark> proven_decimal_mark(std::string_view cell);

}  // namespace phdim
