#pragma once

#include <string>
#include <string_view>

namespace phdim {

// Users' text, such that pdflatex prints it and runs nothing. A letter that its standard fonts lack
// is given by its number, as in [U+4E2D].
std::string latex_text(std::string_view text);

}  // namespace phdim
