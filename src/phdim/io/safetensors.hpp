#pragma once

#include <map>
#include <string>
#include <vector>

#include "phdim/io/array.hpp"

namespace phdim {

struct Safetensors {
  std::map<std::string, Array> tensors;
  std::map<std::string, std::string> metadata;
};

// Views the tensors of a .safetensors file in place.
Safetensors parse_safetensors(const Bytes& bytes);

// Writes atomically. Each row of each array must be contiguous.
void write_safetensors(const std::filesystem::path& path, const Safetensors& contents);

}  // namespace phdim
