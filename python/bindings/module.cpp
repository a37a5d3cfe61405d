#include <system_error>

#include "bindings.hpp"
#include "phdim/core/error.hpp"

namespace phdim {
namespace {

ProgressBar::Audience audience() {
  const nb::module_ sys = nb::module_::import_("sys");
  const nb::object stream = sys.attr("stderr");
  const bool watched = nb::cast<nb::dict>(sys.attr("modules")).contains("ipykernel") ||
                       (nb::hasattr(stream, "isatty") && nb::cast<bool>(stream.attr("isatty")()));
  return watched ? ProgressBar::Audience::kTerminal : ProgressBar::Audience::kNobody;
}

// Like Python's own messages, these are dropped if the stream fails.
void write_to_stderr(const std::string& text) {
  const nb::gil_scoped_acquire acquired;
  PySys_FormatStderr("%s", text.c_str());
}

}  // namespace

LongWork::LongWork(int threads) : threads_(threads), bar_(audience(), write_to_stderr) {}

Execution LongWork::execution() {
  return {threads_, [this](std::string_view stage, double done) {
            bar_(stage, done);
            // Taking the GIL may mean waiting for another thread, so it is done seldom.
            const auto now = std::chrono::steady_clock::now();
            if (now - checked_ < std::chrono::milliseconds(100)) return;
            checked_ = now;
            const nb::gil_scoped_acquire acquired;
            if (PyErr_CheckSignals() != 0) throw nb::python_error();
          }};
}

}  // namespace phdim

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  module.attr("version") = PHDIM_VERSION;
  nanobind::register_exception_translator([](const std::exception_ptr& failure, void*) {
    try {
      std::rethrow_exception(failure);
    } catch (const std::system_error& error) {
      PyErr_SetObject(PyExc_OSError,
                      nanobind::make_tuple(error.code().value(), error.what()).ptr());
    }
  });
  const nanobind::exception<phdim::NotFinite> diverged(module, "Diverged", PyExc_ValueError);
  diverged.attr("__doc__") = "A weight or a loss given to a recorder is NaN or infinite.";
  phdim::bind_measures(module);
  phdim::bind_models(module);
  phdim::bind_audits(module);
  phdim::bind_studies(module);
}
