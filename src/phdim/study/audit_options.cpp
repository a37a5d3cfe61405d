#include "phdim/study/audit_options.hpp"

#include <algorithm>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

void assign(AuditOptions::Names& names, const Json& value) {
  const Json list = value.is_array() ? value : Json::array({value});
  if (!std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_string)))
    refuse("found {}, expected text in quotes", printable(value.dump()));
  list.get_to(names);
}

void assign(std::string& name, const Json& value) {
  AuditOptions::Names names;
  assign(names, value);
  if (names.size() != 1) refuse("found {}, expected one name", printable(value.dump()));
  name = names.front();
}

void assign(bool& flag, const Json& value) {
  if (!value.is_boolean()) refuse("found {}, expected true or false", printable(value.dump()));
  flag = value;
}

void assign(uint64_t& count, const Json& value) {
  if (!value.is_number_integer() || value < 0)
    refuse("found {}, expected a whole number", printable(value.dump()));
  count = value;
}

}  // namespace

const AuditOption& audit_option_named(std::string_view name) {
  std::vector<std::string> names;
  std::ranges::transform(audit_options(), std::back_inserter(names), &AuditOption::name);
  return audit_options()[require_name(name, names, "audit option")];
}

void set_audit_option(AuditOptions& options, const AuditOption& option, const Json& value) {
  at_place(option.name, [&] {
    std::visit([&](auto member) { assign(options.*member, value); }, option.member);
  });
}

void from_json(const nlohmann::json& json, AuditOptions& options) {
  for (const AuditOption& option : audit_options()) {
    if (json.contains(option.name)) set_audit_option(options, option, json[option.name]);
  }
}

void to_json(nlohmann::json& json, const AuditOptions& options) {
  for (const AuditOption& option : audit_options())
    std::visit([&](auto member) { json[option.name] = options.*member; }, option.member);
}

}  // namespace phdim
