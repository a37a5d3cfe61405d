#include "phdim/study/spec.hpp"

#include <algorithm>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/study/audit_options.hpp"
#include "phdim/study/results_table.hpp"
#include "phdim/study/slurm.hpp"
#include "phdim/study/spec_entries.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

Json as_list(const Json& value) { return value.is_array() ? value : Json::array({value}); }

Names texts(const Json& value) {
  const Json list = as_list(value);
  if (!std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_string)))
    refuse("found {}, expected text in quotes", printable(value.dump()));
  return list;
}

Names keys_of(const Json& object) {
  Names keys;
  for (const auto& item : object.items()) keys.push_back(item.key());
  return keys;
}

bool describes_trainer(const SpecEntry& entry, std::string_view key) {
  return fold_name(entry.key) == key &&
         (entry.section.empty() || (entry.section == "run" && key == "command"));
}

void add_setting(Spec& spec, const SpecEntry& entry, bool overrides) {
  const auto checked = [&](const Json& value) {
    return spec.command.empty() || is_readout_setting(entry.key) ? checked_setting(entry.key, value)
                                                                 : std::pair(entry.key, value);
  };
  const bool in_grid = entry.section == "grid";
  if (in_grid && as_list(entry.value).empty())
    refuse("{}: the list is empty", printable(entry.key));
  if (!in_grid && spec.command.empty() && entry.value.is_array() &&
      !is_readout_setting(fold_name(entry.key)))
    refuse("{}: found a list; to try several values, put it under [grid]", printable(entry.key));
  const std::string name = checked(in_grid ? as_list(entry.value).front() : entry.value).first;
  if (name == "status" || name == "gap" || name == "run_id")
    refuse("{} is a column of the results; give the setting another name", name);
  if (!overrides && (in_grid ? spec.grid : spec.run).contains(name))
    refuse("{} is set twice", printable(name));
  spec.places[name] = entry.place;
  if (!in_grid) {
    spec.run[name] = checked(entry.value).second;
    if (overrides) spec.grid.erase(name);
    return;
  }
  if (is_readout_setting(name))
    refuse("{} changes no training, so list them all under [run]", name);
  Json& values = spec.grid[name] = Json::array();
  std::set<std::string> seen;
  for (const Json& value : as_list(entry.value)) {
    values.push_back(checked(value).second);
    if (!seen.insert(values.back().dump()).second)
      refuse("{}: {} is listed twice", printable(name), printable(value.dump()));
  }
}

// The names in an audit option, as the spec's settings and the table's columns spell them.
Json checked_names(const Spec& spec, const AuditOption& option, const Json& value) {
  const bool names_results = option.refers == AuditOption::Refers::kResults;
  // A trainer of the user's own may give any result.
  if (option.refers == AuditOption::Refers::kNothing || (names_results && !spec.command.empty()))
    return value;
  Names known = keys_of(spec.grid);
  for (const std::string& key : keys_of(spec.run)) add_once(known, key);
  if (names_results)
    std::ranges::copy(trainer_columns(readout_settings(spec.run)), std::back_inserter(known));
  Names names = texts(value);
  for (std::string& name : names)
    name = known[require_name(name, known, names_results ? "column" : "setting")];
  return names;
}

void add_audit_option(Spec& spec, const SpecEntry& entry) {
  const AuditOption& option = audit_option_named(entry.key);
  set_audit_option(spec.audit, option, checked_names(spec, option, entry.value));
  spec.audit.validate();
}

// Reads the entries of one pass: the trainer decides what a setting may be, and the settings what
// the audit may name.
void read_entry(Spec& spec, const SpecEntry& entry, int pass, bool overrides) {
  if (describes_trainer(entry, "command")) {
    if (pass == 0 && (!entry.value.is_array() || entry.value.empty()))
      refuse(R"(command: expected a list like ["python", "train.py"]; no shell is used)");
    if (pass == 0) spec.command = texts(entry.value);
  } else if (describes_trainer(entry, "memory")) {
    spec.memory = parse_bytes(plain_text(entry.value));
  } else if (entry.section == "run" || entry.section == "grid") {
    if (pass == 1) add_setting(spec, entry, overrides);
  } else if (entry.section == "audit") {
    if (pass == 2) add_audit_option(spec, entry);
  } else if (entry.section == "slurm") {
    spec.slurm.update(checked_slurm_option(entry.key, entry.value));
  } else {
    refuse("{} belongs under one of [run], [grid], [audit] and [slurm]", printable(entry.key));
  }
}

}  // namespace

Spec Spec::parse(std::string_view text, const std::string& source,
                 const std::vector<std::string>& overrides) {
  std::vector<SpecEntry> entries = parse_spec_entries(text, source);
  const size_t in_file = entries.size();
  if (entries.size() > limits::kSpecEntries)
    refuse("{}: found {} keys, expected at most {}", source, entries.size(), limits::kSpecEntries);
  std::ranges::transform(overrides, std::back_inserter(entries), parse_override);
  Spec spec{.name = source, .folder = fs::current_path(), .audit = {.gap = {"gap"}}};
  for (int pass = 0; pass < 3; ++pass) {
    for (size_t index = 0; index < entries.size(); ++index)
      at_place(entries[index].place,
               [&] { read_entry(spec, entries[index], pass, index >= in_file); });
  }
  if (spec.run.empty() && spec.grid.empty() && spec.command.empty())
    refuse("{}: the spec is empty, expected settings under [run] or [grid]", source);
  double runs = 1;
  for (const Json& values : spec.grid) runs *= static_cast<double>(values.size());
  if (runs > limits::kRuns)
    refuse("{}: the grid has {:.0f} runs, expected at most {}", source, runs, limits::kRuns);

  AuditOptions& audit = spec.audit;
  if (audit.hyper.empty()) {
    std::ranges::copy_if(keys_of(spec.grid), std::back_inserter(audit.hyper),
                         [&](const std::string& key) {
                           return key != (audit.replicate.empty() ? "seed" : audit.replicate);
                         });
  }
  if (audit.by.empty() && spec.command.empty() && spec.grid.value("init", Json::array()).size() > 1)
    audit.by = "init";
  at_place(source, [&] { audit.validate(); });
  return spec;
}

Spec Spec::load(const std::string& source, const std::vector<std::string>& overrides) {
  if (fs::exists(source) && !fs::is_directory(source)) {
    Spec spec = parse(read_file(source).view, source, overrides);
    if (fs::is_regular_file(source)) spec.folder = fs::absolute(source).parent_path();
    return spec;
  }
  const std::string name =
      fs::path(source.substr(source.starts_with("studies/") ? 8 : 0)).replace_extension();
  Names known;
  for (const auto& [bundled, text] : bundled_specs()) {
    if (bundled == name || (bundled == "paper/" + name && !source.ends_with(".toml")))
      return parse(text, bundled, overrides);
    known.push_back(bundled);
  }
  if (!source.ends_with(".toml")) require_name(source, known, "file or bundled spec");
  refuse("{}: there is no such file; `phdim study --list` names the bundled specs",
         printable(source, 300));
}

std::vector<Json> Spec::expand() const {
  Names order = keys_of(grid);
  std::stable_partition(order.begin(), order.end(),
                        [](const std::string& key) { return key == "seed"; });
  std::vector<Json> runs(1, run);
  for (const std::string& key : order) {
    for (const Json& partial : std::exchange(runs, {})) {
      for (const Json& value : grid[key]) runs.emplace_back(partial)[key] = value;
    }
  }
  return runs;
}

Names Spec::columns() const {
  Names names = keys_of(grid);
  Names audited{audit.within, audit.by, audit.sweep, audit.replicate};
  for (const Names* list : {&audit.hyper, &audit.control, &audit.measures})
    audited.insert(audited.end(), list->begin(), list->end());
  std::ranges::copy_if(keys_of(run), std::back_inserter(names), [&](const std::string& key) {
    return !grid.contains(key) && std::ranges::count(audited, key) > 0;
  });
  return names;
}

}  // namespace phdim
