#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace phdim {

std::string_view trim(std::string_view text);

// Lower case without spaces, hyphens and underscores: "Batch Size" and "batch_size" fold alike.
std::string fold_name(std::string_view name);

// The position of `name` in `known`: as typed, or else the only name that folds alike.
std::optional<size_t> find_name(std::string_view name, std::span<const std::string> known);

// The same, but refuses an unknown name and suggests the nearest. `kind` is like "column".
size_t require_name(std::string_view name, std::span<const std::string> known,
                    std::string_view kind);

// Users' text for a terminal or a message: one line, no control codes, at most `width` characters.
std::string printable(std::string_view text, size_t width = 80);

// Orders runs of digits by their value: step-9 comes before step-10.
bool natural_less(std::string_view left, std::string_view right);

void add_once(std::vector<std::string>& names, const std::string& name);

std::string format_bytes(double bytes);
std::string format_duration(double seconds);
// "1 run", "2 runs".
std::string count_of(size_t count, std::string_view noun);

// Reads a size such as "8GB" or "512 MiB".
double parse_bytes(std::string_view text);

}  // namespace phdim
