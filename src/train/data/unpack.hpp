#pragma once

#include <functional>
#include <map>
#include <string>

#include "phdim/io/file.hpp"

namespace phdim {

using Files = std::map<std::string, Bytes>;

// The wanted members of a tar or zip archive, by their names without folders. A file that is only
// compressed has one member, named `own_name`. All stays in memory, so no archive can write a file.
Files unpack(const Bytes& packed, const std::string& own_name,
             const std::function<bool(const std::string&)>& wanted);

}  // namespace phdim
