#pragma once

#include "phdim/audit/design/notes.hpp"

namespace phdim {

// A sentence for each, with the runs that were left out first.
std::vector<std::string> notes_text(Notes notes);

}  // namespace phdim
