#include "phdim/io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "phdim/core/error.hpp"

namespace phdim {
namespace {

struct Pipe {
  Descriptor reader;
  Descriptor writer;

  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("cannot make a pipe");
    reader = Descriptor(ends[0]);
    writer = Descriptor(ends[1]);
  }
};

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& changes) {
  std::vector<std::string> all = changes;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(changes,
                             [&](const std::string& change) { return change.starts_with(name); }))
      all.emplace_back(*entry);
  }
  return all;
}

// Starts a program in process group `group` (0 for a new one), with the given descriptors as its
// 0, 1 and 2; a negative one stands for /dev/null.
pid_t spawn(const Command& command, pid_t group, std::array<int, 3> streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    if (streams[number] >= 0) {
      posix_spawn_file_actions_adddup2(&actions, streams[number], number);
    } else {
      posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0);
    }
  }
  if (!command.folder.empty())
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  posix_spawnattr_setpgroup(&attributes, group);

  pid_t child = -1;
  const std::vector<std::string> environment = environment_with(command.environment);
  const int error =
      posix_spawnp(&child, command.arguments.front().c_str(), &actions, &attributes,
                   pointers_to(command.arguments).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) fail_with_errno("cannot start {}", command.arguments.front());
  return child;
}

}  // namespace

std::string Exit::describe() const {
  if (signal == SIGKILL) return "was killed (SIGKILL), perhaps for lack of memory";
  return signal != 0 ? fmt::format("ended with signal {} ({})", signal, strsignal(signal))
                     : fmt::format("ended with exit status {}", code);
}

Process::Process(const Command& command, int output, int held) {
  // The guard leads the program's process group and waits on a pipe that only this process can
  // write to. The pipe closes when this process ends, even by SIGKILL, and the guard kills the
  // group.
  Pipe lifeline;
  guard_ = spawn({{"/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -KILL 0"}, {}, {}}, 0,
                 {lifeline.reader.get(), held, -1});
  lifeline_ = std::move(lifeline.writer);
  try {
    program_ = spawn(command, guard_, {-1, output, output});
  } catch (...) {
    stop();
    throw;
  }
}

Process::~Process() { stop(); }

void Process::stop() {
  kill(-guard_, SIGKILL);
  waitpid(guard_, nullptr, 0);
  if (program_ > 0) waitpid(program_, nullptr, 0);
}

std::optional<Exit> Process::reap(bool block) {
  int status = 0;
  const pid_t ended = TEMP_FAILURE_RETRY(waitpid(program_, &status, block ? 0 : WNOHANG));
  if (ended < 0) fail_with_errno("cannot wait for a program");
  if (ended == 0) return std::nullopt;
  program_ = -1;
  return WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
}

Captured run_and_capture(const Command& command) {
  Pipe pipe;
  Process process(command, pipe.writer.get());
  pipe.writer = Descriptor();
  Captured captured;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0;
       (count = TEMP_FAILURE_RETRY(read(pipe.reader.get(), buffer.data(), buffer.size()))) > 0;) {
    captured.output.append(buffer.data(), static_cast<size_t>(count));
  }
  captured.exit = process.wait();
  return captured;
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path candidate = std::filesystem::path(folder) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !std::filesystem::is_directory(candidate))
      return candidate;
  }
  return std::nullopt;
}

}  // namespace phdim
