#pragma once

#include "phdim/io/array.hpp"

namespace phdim {

bool looks_like_npy(std::string_view bytes);

// Views NumPy's .npy format (versions 1 to 3) in place: any real type, order and byte order.
Array parse_npy(const Bytes& bytes);

}  // namespace phdim
