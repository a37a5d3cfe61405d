#include "phdim/report/python_door.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cstdlib>
#include <thread>

#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/process.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kWhatToInstall =
    "install matplotlib and Jinja (pip install matplotlib jinja2, or apt install "
    "python3-matplotlib "
    "python3-jinja2), or name a Python that has them in PHDIM_PYTHON, and run this again.";

fs::path& host_python() {
  static fs::path interpreter;
  return interpreter;
}

std::vector<fs::path> interpreters() {
  if (const char* named = std::getenv("PHDIM_PYTHON"); named != nullptr && *named != '\0')
    return {find_program(named).value_or(named)};
  return {host_python(), fs::read_symlink("/proc/self/exe").parent_path() / "python3",
          find_program("python3").value_or(""), "/usr/bin/python3"};
}

std::optional<fs::path> python_with(const std::string& modules, const fs::path& folder) {
  const std::string probe =
      "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, "
      "sys.argv[1].split())))";
  for (const fs::path& python : interpreters()) {
    if (fs::is_regular_file(python) &&
        run_and_capture({{fs::absolute(python), "-c", probe, modules}, {}, folder})
            .exit.succeeded())
      return fs::absolute(python);
  }
  return std::nullopt;
}

}  // namespace

void use_python(fs::path interpreter) { host_python() = std::move(interpreter); }

std::optional<std::string> draw_in_python(const fs::path& folder, const Execution& execution) {
  std::optional<fs::path> python = python_with("jinja2 matplotlib", folder);
  const bool draws = python.has_value();
  if (!draws) python = python_with("jinja2", folder);
  if (!python) return std::string(kWhatToInstall);

  for (const auto& [name, text] : report_sources())
    write_file(folder / "phdim_report" / name, text);
  const fs::path log_path = folder / "log";
  const Descriptor log(open(log_path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  const std::string workers = std::to_string(draws ? execution.thread_count() : 0);
  Process process({{*python, "-m", "phdim_report", workers},
                   {"OPENBLAS_NUM_THREADS=1", "PYTHONSAFEPATH="},
                   folder},
                  log.get());
  std::optional<Exit> exit = process.poll();
  for (; !exit; exit = process.poll()) {
    execution.report("drawing", 0);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  execution.report("drawing", 1);
  if (exit->succeeded()) return draws ? std::nullopt : std::optional(std::string(kWhatToInstall));
  const Bytes said = read_file(log_path);
  const std::string_view text = trim(said.view);
  return fmt::format("{} {}: {}", python->string(), exit->describe(),
                     printable(text.substr(text.find_last_of('\n') + 1), 300));
}

}  // namespace phdim
