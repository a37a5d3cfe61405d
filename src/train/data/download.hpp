#pragma once

#include <chrono>
#include <filesystem>
#include <string>

#include "phdim/core/execution.hpp"

namespace phdim {

// Fetches `url` to `path`, which is written only once all has come and its SHA-256 is right.
// A transfer that breaks, or a busy server, is tried again after a pause that doubles each time.
void download(const std::string& url, std::string_view sha256, const std::filesystem::path& path,
              const Execution& execution,
              std::chrono::milliseconds first_pause = std::chrono::seconds(1));

}  // namespace phdim
