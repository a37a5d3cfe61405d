// The cores and memory that this process may use, within a container's or a job's limits.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

namespace phdim {

int usable_cores();

// Bytes that can be allocated now. `root` is where /proc and /sys are found.
size_t available_memory(const std::filesystem::path& root = "/");

// Refuses `purpose` before it starts if it needs more memory than there is.
void require_memory(double bytes, std::string_view purpose);

}  // namespace phdim
