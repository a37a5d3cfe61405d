// Figures and pages are made in Python, by matplotlib and Jinja. The code for that is built into
// this library, so it needs no installed phdim package.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "phdim/core/execution.hpp"

namespace phdim {

// Turns `folder`/page.json into page.html and the files of figures/, as far as this machine can.
// Returns what went wrong, or what to install.
//
// It takes the first Python that has both libraries: PHDIM_PYTHON, the one given to use_python(),
// the one beside this program, python3 on PATH, or the system's.
std::optional<std::string> draw_in_python(const std::filesystem::path& folder,
                                          const Execution& execution);

// Called once, by the Python package with its own interpreter.
void use_python(std::filesystem::path interpreter);

// The files of python/phdim/_report, by name.
const std::map<std::string, std::string_view>& report_sources();

}  // namespace phdim
