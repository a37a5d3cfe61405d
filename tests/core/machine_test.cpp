#include "phdim/core/machine.hpp"

#include <unistd.h>

#include "phdim/core/execution.hpp"
#include "phdim/io/file.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

size_t memory_given(const std::map<std::string, std::string>& files) {
  const std::filesystem::path root = testing::TempDir() + "phdim-" + std::to_string(getpid());
  write_file(root / "proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable: 8000000 kB\n");
  for (const auto& [name, contents] : files) write_file(root / name, contents);
  const size_t bytes = available_memory(root);
  std::filesystem::remove_all(root);
  return bytes;
}

TEST(AvailableMemory, RespectsTheTightestControlGroup) {
  EXPECT_EQ(memory_given({}), 8'192'000'000);
  EXPECT_EQ(memory_given({{"proc/self/cgroup", "0::/job/step\n"},
                          {"sys/fs/cgroup/job/step/memory.max", "max\n"},
                          {"sys/fs/cgroup/job/memory.max", "3000\n"},
                          {"sys/fs/cgroup/job/memory.stat", "anon 1000\nfile 1500\n"}}),
            2000);
  EXPECT_EQ(memory_given({{"proc/self/cgroup", "3:cpu:/\n4:memory:/slurm\n"},
                          {"sys/fs/cgroup/memory/slurm/memory.limit_in_bytes", "5000\n"}}),
            5000);
}

TEST(ParallelFor, RethrowsTheFirstFailureWhateverTheThreads) {
  for (const int threads : {1, 4}) {
    const auto work = [&] {
      parallel_for(100, {threads}, "", [](size_t index) {
        if (index >= 40) refuse("item {}", index);
      });
    };
    EXPECT_THAT(work, is_refused_with("item 40"));
  }
}

}  // namespace
}  // namespace phdim
