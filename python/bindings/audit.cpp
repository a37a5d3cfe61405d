#include "bindings.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/report/audit_output.hpp"
#include "phdim/report/audit_report.hpp"
#include "phdim/study/dry_run.hpp"
#include "phdim/study/study.hpp"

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

void save_report(const Audit& audit, const fs::path& path, const std::string& subject) {
  LongWork work(0);
  if (const auto problem = audit_report(audit, subject).save(path, work.execution()))
    work.say(*problem);
}

std::pair<std::string, std::optional<Audit>> study(const std::string& spec, const Names& overrides,
                                                   const StudyOptions& options) {
  LongWork work(0);
  Study done = run_study(Spec::load(spec, overrides), options, work.execution(),
                         [&](const std::string& line) { work.say(line); });
  return {json_text(done.summary), std::move(done.audit)};
}

}  // namespace

void bind_audits_and_studies(nb::module_& module) {
  using std::string;
  const nb::class_<Table> opaque_table(module, "Table");
  module.def("table_of", table_of);
  module.def("read_table", read_table, nb::call_guard<nb::gil_scoped_release>());

  nb::class_<AuditOptions>(module, "AuditOptions")
      .def(nb::init<Names, Names, Names, Names, string, string, string, string, bool, size_t,
                    uint64_t>());
  nb::class_<Audit>(module, "Audit")
      .def("json", [](const Audit& self) { return json_text(audit_json(self)); })
      .def("text", audit_text)
      .def("html", audit_summary_html)
      .def("save_report", save_report);
  module.def("audit", [](const Table& table, const AuditOptions& options, int threads) {
    LongWork work(threads);
    return audit(table, options, work.execution());
  });

  nb::class_<StudyOptions>(module, "StudyOptions")
      .def(nb::init<fs::path, string, fs::path, size_t, bool>());
  module.def("study", study);
  module.def("dry_run", [](const string& spec, const Names& overrides) {
    return json_text(dry_run(Spec::load(spec, overrides)));
  });
}

}  // namespace phdim
