#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phdim {

// What a Python file says of other files, as far as can be told without running it.
struct PythonSource {
  // Like a.b, or ..a.b for a relative import. `from a import b` gives a.b, though b may be no
  // module.
  std::vector<std::string> modules;
  std::vector<std::string> texts;    // its strings, any of which may name a file
  std::vector<std::string> written;  // those that it plainly writes to, as in open("log", "a")
  std::vector<std::string> read;     // those of `texts` that it plainly opens or loads

  static PythonSource scan(std::string_view code);
};

}  // namespace phdim
