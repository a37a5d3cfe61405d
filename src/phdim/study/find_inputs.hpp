#pragma once

#include "phdim/study/inputs.hpp"
#include "phdim/study/spec.hpp"

namespace phdim {

// The files that a spec's command depends on, as docs/studies.md lists them. `outputs` are the
// paths that the study itself writes.
Inputs find_inputs(const Spec& spec, const std::vector<std::filesystem::path>& outputs);

}  // namespace phdim
