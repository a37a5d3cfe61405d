#include "bindings.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_figures.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"
#include "phdim/report/python_door.hpp"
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

void save_report(const ReportedAudit& self, const fs::path& path) {
  LongWork work(0);
  const Page::Saved saved =
      audit_report(self.audit, self.subject).save({path, self.inputs}, work.execution());
  if (!saved.has_page) throw std::runtime_error(saved.lines.back());
  for (const std::string& line : saved.lines) work.say(line);
}

ReportedAudit audit_table(const Table& table, const std::string& options,
                          const std::optional<fs::path>& file, int threads) {
  LongWork work(threads);
  ReportedAudit found{audit(table, nlohmann::json::parse(options), work.execution()), {"a table"}};
  if (file) {
    found.subject.name = file->filename();
    found.inputs.push_back(fs::absolute(*file));
  }
  return found;
}

std::string figure(const ReportedAudit& self, const std::string& kind, const std::string& measure,
                   const std::string& group) {
  return json_text(figure_named(self.audit, kind, measure, group).data);
}

}  // namespace

void bind_audits(nb::module_& module) {
  const nb::object interpreter = nb::module_::import_("sys").attr("executable");
  if (!interpreter.is_none()) use_python(nb::cast<fs::path>(interpreter));
  const nb::class_<Table> opaque_table(module, "Table");
  module.def("table_of", table_of);
  module.def("read_table", read_table, nb::call_guard<nb::gil_scoped_release>());

  using namespace nb::literals;
  nb::class_<ReportedAudit>(module, "Audit")
      .def("json", [](const ReportedAudit& self) { return json_text(audit_json(self.audit)); })
      .def("text", [](const ReportedAudit& self) { return audit_text(self.audit); })
      .def("summary",
           [](const ReportedAudit& self) {
             return json_text(audit_summary(self.audit, self.subject).json());
           })
      .def("figure", figure, "kind"_a, "measure"_a, "group"_a)
      .def("save_report", save_report, "path"_a);
  module.def("audit", audit_table, "table"_a, "options"_a, "file"_a.none(), "threads"_a);
}

}  // namespace phdim
