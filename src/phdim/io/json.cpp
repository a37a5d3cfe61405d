#include "phdim/io/json.hpp"

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"

namespace phdim {
namespace {

// Replaces Python's three extra literals, and refuses nesting that would overflow the stack.
std::string to_strict_json(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false;
  int depth = 0;
  while (!text.empty()) {
    const char letter = text.front();
    size_t length = in_string && letter == '\\' ? 2 : 1;
    std::string_view piece = text.substr(0, length);
    if (letter == '"') {
      in_string = !in_string;
    } else if (!in_string) {
      if (letter == '[' || letter == '{') ++depth;
      if (letter == ']' || letter == '}') --depth;
      if (depth > limits::kJsonDepth)
        refuse("the JSON is nested more than {} deep", limits::kJsonDepth);
      for (const std::string_view literal : {"NaN", "Infinity", "-Infinity"}) {
        if (!text.starts_with(literal)) continue;
        length = literal.size();
        piece = "null";
      }
    }
    strict += piece;
    text.remove_prefix(std::min(length, text.size()));
  }
  return strict;
}

}  // namespace

Json parse_json(std::string_view text) {
  try {
    return Json::parse(to_strict_json(text), nullptr, true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // after a tag like [json.exception...]
    refuse("not valid JSON: {}", printable(message.substr(message.find("] ") + 2), 200));
  }
}

Json read_json(const std::filesystem::path& path) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] { return parse_json(as_text(bytes.view)); });
}

std::string json_text(const Json& value) {
  return value.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

void for_each_leaf(const Json& value,
                   const std::function<void(const std::string&, const Json&)>& visit,
                   const std::string& name) {
  if (!value.is_object()) return visit(name, value);
  for (const auto& item : value.items())
    for_each_leaf(item.value(), visit, name.empty() ? item.key() : name + "." + item.key());
}

std::string plain_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

}  // namespace phdim
