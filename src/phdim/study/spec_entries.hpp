// A spec's TOML and its --set options as one list of entries, each with the place it came from.
#pragma once

#include <string>
#include <vector>

#include "phdim/io/json.hpp"

namespace phdim {

struct SpecEntry {
  std::string section;  // empty above the first one
  std::string key;
  Json value;
  std::string place;  // like "grid.toml, line 7"
};

// In the order of the file.
std::vector<SpecEntry> parse_spec_entries(std::string_view text, const std::string& source);

// Reads section.key=value. Text needs no quotes, and a list no brackets.
SpecEntry parse_override(const std::string& assignment);

}  // namespace phdim
