#pragma once

#include "phdim/run/data_shape.hpp"

namespace phdim {

// What `phdim-train --check` tells a study before it starts.
struct DataFacts {
  DataShape shape;
  std::string fingerprint;
  std::vector<std::string> notes;
  size_t gpus = 0;
  std::string error;  // why there are no such facts
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DataFacts, shape, fingerprint, notes, gpus, error)

}  // namespace phdim
