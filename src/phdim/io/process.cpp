#include "phdim/io/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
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

void require_started(int error, std::string_view program) {
  errno = error;
  if (error != 0) fail_with_errno("cannot start {}", program);
}

// All that it takes to start a program in process group `group` (0 for a new one), with the given
// descriptors as its 0, 1 and 2; a negative one stands for /dev/null.
class Launch {
 public:
  Launch(const Command& command, pid_t group, std::array<int, 3> streams)
      : arguments_(pointers_to(command.arguments)),
        environment_(environment_with(command.environment)),
        variables_(pointers_to(environment_)) {
    posix_spawn_file_actions_init(&actions_);
    for (int number = 0; number < 3; ++number) {
      if (streams[number] >= 0) {
        posix_spawn_file_actions_adddup2(&actions_, streams[number], number);
      } else {
        posix_spawn_file_actions_addopen(&actions_, number, "/dev/null", O_RDWR, 0);
      }
    }
    if (!command.folder.empty())
      posix_spawn_file_actions_addchdir_np(&actions_, command.folder.c_str());
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes_);
    posix_spawnattr_setflags(&attributes_, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setpgroup(&attributes_, group);
    posix_spawnattr_setsigmask(&attributes_, &none);
  }
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() {
    posix_spawnattr_destroy(&attributes_);
    posix_spawn_file_actions_destroy(&actions_);
  }

  // Returns an errno, and allocates nothing.
  int try_start(pid_t& child) const {
    return posix_spawnp(&child, arguments_.front(), &actions_, &attributes_, arguments_.data(),
                        variables_.data());
  }

  [[nodiscard]] pid_t start() const {
    pid_t child = -1;
    require_started(try_start(child), arguments_.front());
    return child;
  }

 private:
  std::vector<char*> arguments_;
  std::vector<std::string> environment_;
  std::vector<char*> variables_;
  posix_spawn_file_actions_t actions_{};
  posix_spawnattr_t attributes_{};
};

}  // namespace

std::string Exit::describe() const {
  if (signal == SIGKILL) return "was killed (SIGKILL), perhaps for lack of memory";
  return signal != 0 ? fmt::format("ended with signal {} ({})", signal, strsignal(signal))
                     : fmt::format("ended with exit status {}", code);
}

Process::Process(const Command& command, int output, int held) : name_(command.arguments.front()) {
  // The guard leads the program's process group and waits on a pipe that only this process can
  // write to. The pipe closes when this process ends, even by SIGKILL, and the guard kills the
  // group.
  Pipe lifeline;
  const Command guard{{"/bin/sh", "-c", "trap '' HUP INT TERM; read -r _; kill -KILL 0"}};
  guard_ = Launch(guard, 0, {lifeline.reader.get(), held, -1}).start();
  lifeline_ = std::move(lifeline.writer);
  try {
    start(command, output, held);
  } catch (...) {
    stop();
    throw;
  }
}

Process::~Process() { stop(); }

void Process::start(const Command& command, int output, int held) {
  const Launch launch(command, guard_, {-1, output, output});
  if (!command.may_detach) {
    child_ = launch.start();
    return;
  }
  report_ = std::static_pointer_cast<ReaperReport>(
      map_pages(sizeof(ReaperReport), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1));
  *report_ = {};
  child_ = start_reaper([&](pid_t& program) { return launch.try_start(program); }, held, *report_);
}

void Process::stop() {
  if (report_ && child_ > 0) kill(child_, kStopReaper);
  kill(-guard_, SIGKILL);
  TEMP_FAILURE_RETRY(waitpid(guard_, nullptr, 0));
  if (child_ > 0) TEMP_FAILURE_RETRY(waitpid(child_, nullptr, 0));
}

std::optional<Exit> Process::reap(bool block) {
  int status = 0;
  const pid_t ended = TEMP_FAILURE_RETRY(waitpid(child_, &status, block ? 0 : WNOHANG));
  if (ended < 0) fail_with_errno("cannot wait for a program");
  if (ended == 0) return std::nullopt;
  child_ = -1;
  if (report_) {
    require_started(report_->start_error, name_);
    status = report_->status;
  }
  return WIFSIGNALED(status) ? Exit{0, WTERMSIG(status)} : Exit{WEXITSTATUS(status), 0};
}

Captured run_and_capture(const Command& command) {
  Pipe pipe;
  Process process(command, pipe.writer.get());
  pipe.writer = Descriptor();
  Captured captured;
  std::array<char, 4096> buffer{};
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(read(pipe.reader.get(), buffer.data(), buffer.size()));
    if (count <= 0) break;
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
