#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "phdim/audit/options.hpp"
#include "phdim/io/json.hpp"

namespace phdim {

// A study as its TOML file describes it, checked.
struct Spec {
  std::string name;
  std::filesystem::path file;        // empty for a bundled spec
  std::filesystem::path folder;      // runs start here, so relative paths are the spec's
  std::vector<std::string> command;  // the user's own trainer; empty for phdim-train
  double memory = 0;                 // bytes that a run of that trainer needs, if given
  std::optional<double> gpus;        // that a run needs, if given; below 1, its share of one
  std::vector<std::string> depends;  // files and folders that the trainer reads
  std::vector<std::string> ignore;   // and those whose changes do not matter
  Json run = Json::object();
  Json grid = Json::object();  // of lists
  AuditOptions audit;
  Json slurm = Json::object();
  std::map<std::string, std::string> places;  // of each setting, for messages

  // `source` is a file, or the name of a bundled spec. Overrides are like run.width=24.
  static Spec load(const std::string& source, const std::vector<std::string>& overrides = {});
  static Spec parse(std::string_view text, const std::string& source,
                    const std::vector<std::string>& overrides = {});

  // The settings of each run. Seeds vary slowest, so a study cut short has whole grids.
  [[nodiscard]] std::vector<Json> expand() const;
  // The settings that the table has a column for: the grid's, and any that the audit names.
  [[nodiscard]] std::vector<std::string> columns() const;
};

// The text of each spec under studies/, by a name like small/double-descent.
const std::map<std::string, std::string_view>& bundled_specs();

}  // namespace phdim
