#pragma once

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace phdim {

using Json = nlohmann::ordered_json;

// Parses JSON as Python writes it too: NaN and Infinity are read as null.
Json parse_json(std::string_view text);
Json read_json(const std::filesystem::path& path);

// Indented, with null for any number that is not finite.
std::string json_text(const Json& value);

// A string as it is, and any other value as JSON.
std::string plain_text(const Json& value);

// Visits each value of nested objects that is no object itself, under a name like outer.inner.
void for_each_leaf(const Json& value,
                   const std::function<void(const std::string&, const Json&)>& visit,
                   const std::string& name = "");

inline Json or_null(std::optional<double> number) { return number ? Json(*number) : Json(); }

}  // namespace phdim
