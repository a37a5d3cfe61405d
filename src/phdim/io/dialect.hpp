// Works out how a delimited file is laid out, from its first records.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "phdim/io/number.hpp"

namespace phdim {

struct Dialect {
  char separator = ',';
  DecimalMark decimal_mark = DecimalMark::kPoint;
  size_t width = 0;                 // fields in a row
  std::vector<std::string> header;  // empty if the first row holds numbers
  bool header_is_short = false;     // it lacked a name, and an empty one was put first
  size_t first_data_line = 0;       // what stands above is titles and the header
};

Dialect detect_dialect(std::string_view text);

}  // namespace phdim
