#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "commands.hpp"
#include "phdim/core/error.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"

namespace phdim {
namespace {

struct AuditArguments {
  std::filesystem::path table;
  AuditOptions options;
};

// Commas divide names, unless the whole is one column's name.
void split_names(std::vector<std::string>& names, const Table& table) {
  for (const std::string& given : std::exchange(names, {})) {
    std::vector<std::string> parts{given};
    if (table.find(given) == nullptr)
      boost::split(parts, given, [](char letter) { return letter == ','; });
    std::ranges::copy_if(parts, std::back_inserter(names),
                         [](const std::string& part) { return !part.empty(); });
  }
}

using Text = const std::string&;

void add_option(CLI::App& command, Text flag, AuditOptions::Names& names, Text help) {
  command.add_option(flag, names, help)->type_name("A,B")->allow_extra_args(false);
}

void add_option(CLI::App& command, Text flag, std::string& name, Text help) {
  command.add_option(flag, name, help);
}

void add_option(CLI::App& command, Text flag, bool& is_set, Text help) {
  command.add_flag(flag, is_set, help);
}

void add_option(CLI::App& command, Text flag, uint64_t& count, Text help) {
  command.add_option(flag, count, fmt::format("{} (default: {})", help, count))
      ->check(CLI::Range(0.0, 1e18).description(""));
}

}  // namespace

void add_audit_command(CLI::App& app, Console& console) {
  const auto arguments = std::make_shared<AuditArguments>();
  AuditOptions& options = arguments->options;
  CLI::App* command = console.add_command(
      app, "audit", "Say whether measures rank models by their gap, and add to what is known");
  command
      ->add_option("table", arguments->table,
                   "One trained model a row: CSV, TSV, JSON or JSON Lines")
      ->required();
  for (const AuditOption& option : audit_options()) {
    const std::string flag = "--" + boost::replace_all_copy(option.name, "_", "-");
    std::visit([&](auto member) { add_option(*command, flag, options.*member, option.help); },
               option.member);
  }
  command->get_option("--gap")->required();
  command->get_option("--hyper")->required();
  console.add_analysis_options(*command);
  command->callback([arguments, &options, &console] {
    console.protect(arguments->table);
    const Table table = read_table(arguments->table);
    const Audit result = at_place(arguments->table.string(), [&] {
      if (table.rows() == 0) refuse("the table has no rows");
      for (const AuditOption& option : audit_options()) {
        if (const auto* list = std::get_if<AuditOptions::Names AuditOptions::*>(&option.member))
          split_names(options.**list, table);
      }
      return audit(table, options, console.execution());
    });
    console.print(audit_json(result), audit_text(result));
    if (!console.report.page.empty())
      console.save(audit_report(result, {arguments->table.filename().string()}));
  });
}

}  // namespace phdim
