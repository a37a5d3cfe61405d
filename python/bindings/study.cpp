#include "phdim/study/study.hpp"

#include "bindings.hpp"
#include "phdim/study/dry_run.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

std::pair<std::string, std::optional<Audit>> study(const std::string& spec, const Names& overrides,
                                                   const StudyOptions& options) {
  LongWork work(0);
  Study done = run_study(Spec::load(spec, overrides), options, work.execution(),
                         [&](const std::string& line) { work.say(line); });
  return {json_text(done.summary), std::move(done.audit)};
}

}  // namespace

void bind_studies(nb::module_& module) {
  using std::string;
  nb::class_<StudyOptions>(module, "StudyOptions")
      .def(nb::init<fs::path, string, fs::path, size_t, bool>());
  module.def("study", study);
  module.def("dry_run", [](const string& spec, const Names& overrides) {
    return json_text(dry_run(Spec::load(spec, overrides)));
  });
}

}  // namespace phdim
