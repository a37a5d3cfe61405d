#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>

#include "phdim/core/execution.hpp"
#include "phdim/core/terminal.hpp"
#include "phdim/io/json.hpp"
#include "phdim/report/page.hpp"

namespace phdim {

// What the commands share: their common options, the progress bar and the exit status.
struct Console {
  bool json = false;
  int threads = 0;
  ReportPlace report;
  int exit_status = 0;
  ProgressBar bar;

  CLI::App* add_command(CLI::App& app, const std::string& name, const std::string& description);
  // --threads and --report.
  void add_analysis_options(CLI::App& command);

  [[nodiscard]] Execution execution() { return {threads, std::ref(bar)}; }
  void print(const Json& as_json, const std::string& as_text);
  // Refuses a report that would overwrite `input`.
  void protect(const std::filesystem::path& input);
  void save(const Page& page);
};

void add_measure_command(CLI::App& app, Console& console);
void add_audit_command(CLI::App& app, Console& console);
void add_study_commands(CLI::App& app, Console& console);

}  // namespace phdim
