#include "bindings.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"
#include "phdim/study/audit_options.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

Table table_of(const std::vector<std::pair<std::string, Names>>& columns) {
  Table table;
  for (const auto& [name, cells] : columns) {
    Column& column = table.columns.emplace_back(Column{name});
    for (const std::string& cell : cells) push_json(column, cell);
  }
  return table;
}

void save_report(const Audit& audit, const fs::path& path, const std::string& subject,
                 const std::vector<fs::path>& inputs) {
  LongWork work(0);
  for (const std::string& line :
       audit_report(audit, subject).save({path, inputs}, work.execution()))
    work.say(line);
}

}  // namespace

void bind_audits(nb::module_& module) {
  const nb::class_<Table> opaque_table(module, "Table");
  module.def("table_of", table_of);
  module.def("read_table", read_table, nb::call_guard<nb::gil_scoped_release>());

  nb::class_<Audit>(module, "Audit")
      .def("json", [](const Audit& self) { return json_text(audit_json(self)); })
      .def("text", audit_text)
      .def("html", audit_summary_html)
      .def("save_report", save_report);
  module.def("audit", [](const Table& table, const std::string& options, int threads) {
    LongWork work(threads);
    return audit(table, nlohmann::json::parse(options), work.execution());
  });
}

}  // namespace phdim
