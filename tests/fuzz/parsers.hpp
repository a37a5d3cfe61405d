// Each parser that phdim wrote, as a function that reads all that the parser gives.
#pragma once

#include <string_view>

namespace phdim {

// `parser` is npy, safetensors, idx, cifar, table or spec. Returns false if the bytes are refused.
bool exercise_parser(std::string_view parser, std::string_view bytes);

}  // namespace phdim
