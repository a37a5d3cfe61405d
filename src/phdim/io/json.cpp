#include "phdim/io/json.hpp"

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"

namespace phdim {
namespace {

// Replaces Python's three extra literals.
std::string to_strict_json(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false;

  while (!text.empty()) {
    const char letter = text.front();
    size_t length = in_string && letter == '\\' ? 2 : 1;
    std::string_view piece = text.substr(0, length);
    if (letter == '"') {
      in_string = !in_string;
    } else if (!in_string) {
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

// Json::parse searches an ordered object for each new key, which takes minutes where a table has a
// key for each row. This appends keys as they come.
class Builder : public nlohmann::json_sax<Json> {
 public:
  explicit Builder(Json& document) : document_(document) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(int64_t value) override { return add(value); }
  bool number_unsigned(uint64_t value) override { return add(value); }
  bool number_float(double value, const std::string& /*text*/) override { return add(value); }
  bool string(std::string& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }  // text has none
  bool start_object(size_t /*size*/) override { return add(Json::object()); }
  bool start_array(size_t /*size*/) override { return add(Json::array()); }
  bool end_object() override { return end_array(); }
  bool end_array() override {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) override {
    open_.back()->get_ref<Json::object_t&>().emplace_back(std::move(name), nullptr);
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& error) override {
    const std::string_view message = error.what();  // after a tag like [json.exception...]
    refuse("not valid JSON: {}", printable(message.substr(message.find("] ") + 2), 200));
  }

 private:
  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) open_.back()->emplace_back();
    Json& slot = open_.empty() ? document_ : open_.back()->back();
    slot = std::move(value);
    if (slot.is_structured()) open_.push_back(&slot);
    if (open_.size() > limits::kJsonDepth)  // deeper values would overflow the stack
      refuse("the JSON is nested more than {} deep", limits::kJsonDepth);
    return true;
  }

  Json& document_;
  std::vector<Json*> open_;
};

}  // namespace

Json parse_json(std::string_view text) {
  Json document;
  Builder builder(document);
  Json::sax_parse(to_strict_json(text), &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return document;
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
