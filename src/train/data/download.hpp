#pragma once

#include <filesystem>
#include <string>

#include "phdim/core/execution.hpp"

namespace phdim {

// Fetches `url` to `path`, which is written only once all has come and its SHA-256 is right.
void download(const std::string& url, std::string_view sha256, const std::filesystem::path& path,
              const Execution& execution);

}  // namespace phdim
