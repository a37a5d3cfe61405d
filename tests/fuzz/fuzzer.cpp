// libFuzzer's entry point. scripts/fuzz builds it, and names the parser in PHDIM_FUZZ.
#include <cstdint>
#include <cstdlib>

#include "fuzz/parsers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t count) {
  static const char* const parser = std::getenv("PHDIM_FUZZ");
  phdim::exercise_parser(parser, {reinterpret_cast<const char*>(bytes), count});
  return 0;
}
