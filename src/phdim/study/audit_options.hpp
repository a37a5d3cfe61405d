// The audit's options as specs, study.json and Python give them.
#pragma once

#include "phdim/audit/options.hpp"
#include "phdim/io/json.hpp"

namespace phdim {

// Refuses an unknown name, and suggests the nearest.
const AuditOption& audit_option_named(std::string_view name);

// Refuses a value of the wrong kind. One name may stand for a list of one, and the reverse.
void set_audit_option(AuditOptions& options, const AuditOption& option, const Json& value);

// An option that the object lacks keeps its default.
void from_json(const nlohmann::json& json, AuditOptions& options);
void to_json(nlohmann::json& json, const AuditOptions& options);

}  // namespace phdim
