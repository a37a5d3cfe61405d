#include "phdim/study/spec.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/study/audit_options.hpp"
#include "phdim/study/results_table.hpp"
#include "phdim/study/slurm_options.hpp"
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

// The trainer decides what a setting may be, and the settings what the audit may name.
enum class Pass : uint8_t { kTrainer, kSettings, kAudit };

bool describes_trainer(const SpecEntry& entry) {
  return entry.section.empty() || (entry.section == "run" && fold_name(entry.key) == "command");
}

double gpu_count(const Json& value) {
  constexpr double kSmallestShare = 0.001;
  constexpr double kMost = 1024;
  const double count = value.is_number() ? value.get<double>() : -1;
  const bool is_share = count >= kSmallestShare && count < 1;
  const bool is_whole = count >= 0 && count <= kMost && count == std::floor(count);
  if (!is_share && !is_whole)
    refuse("gpus: found {}, expected a whole number, or a share of one GPU such as 0.25",
           printable(value.dump()));
  return count;
}

void add_trainer_key(Spec& spec, const SpecEntry& entry) {
  const std::string key = fold_name(entry.key);
  if (key == "command") {
    if (!entry.value.is_array() || entry.value.empty())
      refuse(R"(command: expected a list like ["python", "train.py"]; no shell is used)");
    spec.command = texts(entry.value);
  } else if (key == "memory") {
    spec.memory = parse_bytes(plain_text(entry.value));
  } else if (key == "gpus") {
    spec.gpus = gpu_count(entry.value);
  } else if (key == "depends") {
    spec.depends = texts(entry.value);
  } else if (key == "ignore") {
    spec.ignore = texts(entry.value);
  } else {
    refuse("{} belongs under one of [run], [grid], [audit] and [slurm]", printable(entry.key));
  }
}

// A trainer of the user's own takes any setting as it is typed.
std::pair<std::string, Json> checked_for(const Spec& spec, const std::string& key,
                                         const Json& value) {
  if (spec.command.empty() || is_readout_setting(key)) return checked_setting(key, value);
  return {key, value};
}

Json grid_values(const Spec& spec, const SpecEntry& entry) {
  Json values = Json::array();
  std::set<std::string> seen;
  for (const Json& given : as_list(entry.value)) {
    const auto [name, value] = checked_for(spec, entry.key, given);
    if (seen.contains(value.dump()))
      refuse("{}: {} is listed twice", printable(name), printable(given.dump()));
    seen.insert(value.dump());
    values.push_back(value);
  }
  return values;
}

void add_setting(Spec& spec, const SpecEntry& entry, bool overrides) {
  const bool in_grid = entry.section == "grid";
  if (in_grid && as_list(entry.value).empty())
    refuse("{}: the list is empty", printable(entry.key));
  if (!in_grid && spec.command.empty() && entry.value.is_array() &&
      !is_readout_setting(fold_name(entry.key)))
    refuse("{}: found a list; to try several values, put it under [grid]", printable(entry.key));
  const auto [name, first_value] =
      checked_for(spec, entry.key, in_grid ? as_list(entry.value).front() : entry.value);
  if (name == "status" || name == "gap" || name == "run_id")
    refuse("{} is a column of the results; give the setting another name", name);
  if (!overrides && (in_grid ? spec.grid : spec.run).contains(name))
    refuse("{} is set twice", printable(name));
  if (in_grid && is_readout_setting(name))
    refuse("{} changes no training, so list them all under [run]", name);
  spec.places[name] = entry.place;
  if (in_grid) {
    spec.grid[name] = grid_values(spec, entry);
  } else {
    spec.run[name] = first_value;
    if (overrides) spec.grid.erase(name);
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
  if (option.name == "baseline") known.emplace_back(kNoBaseline);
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

Pass pass_of(const SpecEntry& entry) {
  if (describes_trainer(entry) || entry.section == "slurm") return Pass::kTrainer;
  return entry.section == "audit" ? Pass::kAudit : Pass::kSettings;
}

void read_entry(Spec& spec, const SpecEntry& entry, bool overrides) {
  if (describes_trainer(entry)) {
    add_trainer_key(spec, entry);
  } else if (entry.section == "run" || entry.section == "grid") {
    add_setting(spec, entry, overrides);
  } else if (entry.section == "audit") {
    add_audit_option(spec, entry);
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
  for (const Pass pass : {Pass::kTrainer, Pass::kSettings, Pass::kAudit}) {
    for (size_t index = 0; index < entries.size(); ++index) {
      const SpecEntry& entry = entries[index];
      if (pass_of(entry) == pass)
        at_place(entry.place, [&] { read_entry(spec, entry, index >= in_file); });
    }
  }
  if (spec.command.empty() && spec.gpus > 1)
    refuse("{}: gpus: a run of phdim-train uses at most one", source);
  if (spec.command.empty() && !spec.depends.empty())
    refuse("{}: depends is for a `command` of your own; phdim-train knows its data", source);
  if (!spec.command.empty() && names_history(readout_settings(spec.run).measures))
    refuse(
        "{}: measures: phdim does not see every step of your own trainer; write such a measure "
        "into its result",
        source);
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
    if (fs::is_regular_file(source)) {
      spec.file = fs::absolute(source);
      spec.folder = spec.file.parent_path();
    }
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
    std::vector<Json> longer;
    for (const Json& partial : runs) {
      for (const Json& value : grid[key]) {
        longer.push_back(partial);
        longer.back()[key] = value;
      }
    }
    runs = std::move(longer);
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
