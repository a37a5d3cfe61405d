#include "phdim/core/machine.hpp"

#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

// The number that follows the word `key` in a file, or with no key the file's first word.
std::optional<double> number_in(const fs::path& file, std::string_view key = "") {
  std::ifstream stream(file);
  for (std::string word; !key.empty() && stream >> word && word != key;) {
  }
  double value = 0;
  return stream >> value ? std::optional(value) : std::nullopt;
}

// The process's control group and its ancestors, whose limits all apply. Version 2 of the
// interface has the empty controller name; version 1 mounts one tree for each controller.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream stream(root / "proc/self/cgroup");
  for (std::string line; std::getline(stream, line);) {
    const std::string marker = ":" + controller + ":/";
    const size_t found = line.find(marker);
    if (found == std::string::npos) continue;
    folders.push_back(root / "sys/fs/cgroup" / controller);
    for (const fs::path& part : fs::path(line.substr(found + marker.size()))) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

}  // namespace

int usable_cores() {
  static const int cores = [] {
    double count = omp_get_num_procs();
    for (const fs::path& group : control_groups("/", "")) {
      double quota = 0;
      double period = 0;
      if (std::ifstream(group / "cpu.max") >> quota >> period)
        count = std::min(count, std::ceil(quota / period));
    }
    return static_cast<int>(count);
  }();
  return cores;
}

size_t available_memory(const fs::path& root) {
  const auto page = static_cast<double>(sysconf(_SC_PAGESIZE));
  const double installed = page * static_cast<double>(sysconf(_SC_PHYS_PAGES));
  double bytes =
      number_in(root / "proc/meminfo", "MemAvailable:").value_or(installed / 1024) * 1024;

  // A group's file cache is given back on demand, so only its anonymous memory counts as used.
  const auto apply = [&](const std::string& controller, const char* limit_file,
                         const char* used_key) {
    for (const fs::path& group : control_groups(root, controller)) {
      if (const auto limit = number_in(group / limit_file)) {
        bytes = std::min(bytes, *limit - number_in(group / "memory.stat", used_key).value_or(0));
      }
    }
  };
  apply("", "memory.max", "anon");
  apply("memory", "memory.limit_in_bytes", "total_rss");

  rlimit address_space{};
  if (getrlimit(RLIMIT_AS, &address_space) == 0 && address_space.rlim_cur != RLIM_INFINITY) {
    const double mapped = page * number_in(root / "proc/self/statm").value_or(0);
    bytes = std::min(bytes, static_cast<double>(address_space.rlim_cur) - mapped);
  }
  return static_cast<size_t>(std::max(bytes, 0.0));
}

void require_memory(double bytes, std::string_view purpose) {
  constexpr double kNotWorthAsking = 64e6;
  if (bytes < kNotWorthAsking) return;
  const auto available = static_cast<double>(available_memory());
  if (bytes > available) {
    refuse("{} needs {} of memory, and {} is available", purpose, format_bytes(bytes),
           format_bytes(available));
  }
}

}  // namespace phdim
