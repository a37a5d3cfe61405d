#include "phdim/study/study.hpp"

#include "bindings.hpp"
#include "phdim/study/dry_run.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

std::pair<std::string, std::optional<ReportedAudit>> study(const std::string& spec,
                                                           const Names& overrides,
                                                           const StudyOptions& options) {
  LongWork work(0);
  Study done = run_study(Spec::load(spec, overrides), options, work.execution(),
                         [&](const std::string& line) { work.say(line); });
  if (!done.audit) return {json_text(done.summary), std::nullopt};
  return {json_text(done.summary),
          ReportedAudit{std::move(*done.audit), done.subject, {done.results}}};
}

}  // namespace

void bind_studies(nb::module_& module) {
  using std::string;
  using namespace nb::literals;
  nb::class_<StudyOptions>(module, "StudyOptions")
      .def(
          "__init__",
          [](StudyOptions* self, const fs::path& out, const string& data_dir,
             const fs::path& programs, size_t jobs, bool slurm, bool retrain, bool keep_old_runs) {
            new (self) StudyOptions{out,  data_dir, programs,
                                    jobs, slurm,    old_runs_from(retrain, keep_old_runs)};
          },
          nb::kw_only(), "out"_a, "data_dir"_a, "programs"_a, "jobs"_a, "slurm"_a, "retrain"_a,
          "keep_old_runs"_a);
  module.def("study", study);
  module.def("dry_run", [](const string& spec, const Names& overrides) {
    return json_text(dry_run(Spec::load(spec, overrides)));
  });
}

}  // namespace phdim
