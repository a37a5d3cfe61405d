// phdim._core. The modules of python/phdim convert users' arguments for it, and read its JSON.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <string>
#include <vector>

#include "phdim/core/execution.hpp"
#include "phdim/core/terminal.hpp"
#include "phdim/report/audit_report.hpp"

namespace phdim {

namespace nb = nanobind;
using Names = std::vector<std::string>;

// While it lives the GIL is released. Work under its execution() shows progress on sys.stderr, and
// stops on Ctrl-C.
class LongWork {
 public:
  explicit LongWork(int threads);

  [[nodiscard]] Execution execution();
  void say(std::string_view message) { bar_.say(message); }

 private:
  int threads_;
  std::chrono::steady_clock::time_point checked_ = std::chrono::steady_clock::now();
  ProgressBar bar_;
  nb::gil_scoped_release released_;
};

// _core.Audit.
struct ReportedAudit {
  Audit audit;
  Subject subject;
  std::vector<std::filesystem::path> inputs;  // which no report may replace
};

void bind_measures(nb::module_& module);
void bind_models(nb::module_& module);
void bind_audits(nb::module_& module);
void bind_studies(nb::module_& module);

}  // namespace phdim
