#include "phdim/study/spec_entries.hpp"

// toml++ asserts on some malformed input, and where assertions are off it assumes them instead.
#include "phdim/core/error.hpp"
#define TOML_ASSERT(condition) ((condition) ? void() : ::phdim::refuse("not valid TOML"))
#include <toml++/toml.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>

#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/number.hpp"

namespace phdim {
namespace {

Json to_json(const toml::node& node, int depth = 0) {
  if (depth > limits::kJsonDepth)
    refuse("the value is nested more than {} deep", limits::kJsonDepth);
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* whole = node.as_integer()) return whole->get();
  if (const auto* real = node.as_floating_point(); real != nullptr && std::isfinite(real->get()))
    return real->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  Json json = node.is_array() ? Json::array() : Json::object();
  if (const auto* list = node.as_array()) {
    for (const toml::node& item : *list) json.push_back(to_json(item, depth + 1));
  } else if (const auto* table = node.as_table()) {
    for (const auto& [key, item] : *table) json[std::string(key)] = to_json(item, depth + 1);
  } else {
    refuse("expected a finite number, text, true, false or a list; put a time or a date in quotes");
  }
  return json;
}

Json parse_value(const std::string& text) {
  try {
    return to_json(toml::parse("value = " + text).at("value"));
  } catch (const std::exception&) {
    if (text.find(',') == std::string::npos && !text.starts_with('['))
      return parse_number(text) ? Json(*parse_number(text)) : Json(text);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  std::vector<std::string> items;
  boost::split(items, bracketed ? text.substr(1, text.size() - 2) : text,
               [](char letter) { return letter == ','; });
  Json list = Json::array();
  for (const std::string& item : items) {
    if (trim(item).starts_with('['))
      refuse("found {}, expected a value or a list of values", printable(text));
    list.push_back(parse_value(std::string(trim(item))));
  }
  return list;
}

}  // namespace

std::vector<SpecEntry> parse_spec_entries(std::string_view text, const std::string& source) {
  if (text.size() > limits::kSpecBytes)
    refuse("{}: a spec may be at most {}", source, format_bytes(limits::kSpecBytes));
  // Each point in a key nests a table, and toml++ walks them by recursion.
  if (static_cast<size_t>(std::ranges::count(text, '.')) > limits::kSpecPoints)
    refuse("{}: a spec may hold at most {} full stops", source, limits::kSpecPoints);
  const auto place_of = [&](const toml::source_region& region) {
    return fmt::format("{}, line {}", source, region.begin.line);
  };
  toml::table document;
  try {
    document = at_place(source, [&] { return toml::parse(as_text(text)); });
  } catch (const toml::parse_error& error) {
    refuse("{}: {}", place_of(error.source()), printable(error.description(), 200));
  }

  std::vector<std::pair<toml::source_position, SpecEntry>> found;
  const auto add = [&](const std::string& section, const toml::key& key, const toml::node& node) {
    const std::string place = place_of(key.source());
    found.push_back(
        {key.source().begin,
         {section, std::string(key), at_place(place, [&] { return to_json(node); }), place}});
  };
  const std::vector<std::string> sections{"run", "grid", "audit", "slurm"};
  for (const auto& item : document) {
    if (const toml::table* table = item.second.as_table()) {
      const size_t section = at_place(place_of(item.first.source()), [&] {
        return require_name(item.first.str(), sections, "section");
      });
      for (const auto& [key, node] : *table) add(sections[section], key, node);
    } else {
      add("", item.first, item.second);
    }
  }
  std::ranges::sort(
      found, [](const auto& first, const auto& second) { return first.first < second.first; });
  std::vector<SpecEntry> entries;
  entries.reserve(found.size());
  for (auto& item : found) entries.push_back(std::move(item.second));
  return entries;
}

SpecEntry parse_override(const std::string& assignment) {
  const std::string place = "--set " + printable(assignment);
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos)
    refuse("{}: expected section.key=value, like run.width=24", place);
  const std::string name(trim(assignment.substr(0, equals)));
  const size_t point = name.find('.');
  return {point == std::string::npos ? "" : fold_name(name.substr(0, point)),
          name.substr(point + 1),
          at_place(place,
                   [&] { return parse_value(std::string(trim(assignment.substr(equals + 1)))); }),
          place};
}

}  // namespace phdim
