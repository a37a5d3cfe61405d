#include <boost/algorithm/string/split.hpp>

#include "commands.hpp"
#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"

namespace phdim {
namespace {

struct Arguments {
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

}  // namespace

void add_audit_command(CLI::App& app, Console& console) {
  const auto arguments = std::make_shared<Arguments>();
  AuditOptions& options = arguments->options;
  CLI::App* command = console.add_command(
      app, "audit", "Say whether measures predict the gap, or only echo the hyperparameters");
  const auto add_list = [&](const std::string& name, std::vector<std::string>& names,
                            const std::string& help) {
    return command->add_option(name, names, help)->type_name("A,B")->allow_extra_args(false);
  };
  command
      ->add_option("table", arguments->table,
                   "One trained model a row: CSV, TSV, JSON or JSON Lines")
      ->required();
  add_list("--gap", options.gap, "The gap's column, or two whose absolute difference it is")
      ->required();
  add_list("--hyper", options.hyper, "The hyperparameters")->required();
  add_list("--measures", options.measures, "The measures (default: every other numeric column)");
  add_list("--control", options.control,
           "What the paper's test regresses on (default: the learning rate)");
  command->add_option("--within", options.within,
                      "Repeat the tests at each level of this (default: the batch size)");
  command->add_option("--by", options.by, "Repeat the whole audit at each level of this");
  command->add_option("--sweep", options.sweep, "Plot means against this in the report");
  command->add_option("--replicate", options.replicate,
                      "The column that labels repeats (default: seed)");
  command->add_flag("--converged-only", options.converged_only,
                    "Keep only rows whose status is ok");
  command->add_option("--permutations", options.permutations, "For each test (default: 9999)")
      ->check(CLI::Range(size_t{1}, limits::kPermutations).description(""));
  console.add_analysis_options(*command, options.seed);
  command->callback([arguments, &options, &console] {
    console.protect(arguments->table);
    const Table table = read_table(arguments->table);
    const Audit result = at_place(arguments->table.string(), [&] {
      if (table.rows() == 0) refuse("the table has no rows");
      for (auto* names : {&options.gap, &options.hyper, &options.measures, &options.control})
        split_names(*names, table);
      return audit(table, options, console.execution());
    });
    console.print(audit_json(result), audit_text(result));
    if (!console.report.empty())
      console.save(audit_report(result, arguments->table.filename().string()));
  });
}

}  // namespace phdim
