#include <fmt/format.h>

#include "commands.hpp"
#include "phdim/core/error.hpp"

namespace phdim {

CLI::App* Console::add_command(CLI::App& app, const std::string& name,
                               const std::string& description) {
  CLI::App* command = app.add_subcommand(name, description);
  command->add_flag("--json", json, "Print JSON");
  return command;
}

void Console::add_analysis_options(CLI::App& command) {
  command.add_option("--report", report.page, "Write an HTML report to this file")
      ->type_name("FILE");
  command.add_option("--threads", threads, "Changes no result (default: all cores)")
      ->check(CLI::Range(1, 4096).description(""));
}

void Console::print(const Json& as_json, const std::string& as_text) {
  bar.clear();
  fmt::print("{}", json ? json_text(as_json) : as_text);
  std::fflush(stdout);
}

void Console::protect(const std::filesystem::path& input) {
  report.inputs.push_back(input);
  report.validate();
}

void Console::save(const Page& page) {
  const Page::Saved saved = page.save(report, execution());
  for (const std::string& line : saved.lines) bar.say(line);
  if (saved.has_page) bar.say("Report: " + report.page.string());
  exit_status = saved.has_page ? 0 : 1;
}

}  // namespace phdim

int main(int argc, char** argv) {
  return phdim::exit_status_of("phdim", [&] {
    phdim::Console console;
    CLI::App app(
        "Does this measure really predict generalization?\nphdim measures training trajectories, "
        "runs studies, and audits the results.\n",
        "phdim");
    app.set_version_flag("--version", "phdim " PHDIM_VERSION);
    app.require_subcommand(0, 1);
    add_measure_command(app, console);
    add_audit_command(app, console);
    add_study_commands(app, console);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    if (!app.get_subcommands().empty()) return console.exit_status;
    fmt::print(stderr, "{}", app.help());
    return 2;
  });
}
