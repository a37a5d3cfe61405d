#include "phdim/io/reaper.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <string_view>

#include "phdim/core/error.hpp"
#include "phdim/core/pages.hpp"

namespace phdim {
namespace {

int number_at(std::string_view text) {
  int number = -1;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Calls visit(the open folder, a name) for each entry. Unlike opendir, it allocates nothing.
template <class Visit>
void for_each_entry(const char* path, const Visit& visit) {
  const Descriptor folder(open(path, O_RDONLY | O_DIRECTORY));
  alignas(dirent64) std::array<char, 8192> entries{};
  while (true) {
    const long size = syscall(SYS_getdents64, folder.get(), entries.data(), entries.size());
    if (size <= 0) return;
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&entries[at]);
      visit(folder.get(), entry->d_name);
      at += entry->d_reclen;
    }
  }
}

// /proc/ID/stat begins "id (name) state parent", and a name may hold any character.
pid_t parent_of(int proc, const char* id) {
  const Descriptor folder(openat(proc, id, O_RDONLY | O_DIRECTORY));
  const Descriptor file(openat(folder.get(), "stat", O_RDONLY));
  std::array<char, 128> start{};
  const ssize_t size = read(file.get(), start.data(), start.size());
  const std::string_view text(start.data(), std::max<ssize_t>(size, 0));
  const size_t parent_at = text.rfind(')') + std::string_view(") S ").size();
  return parent_at < text.size() ? number_at(text.substr(parent_at)) : -1;
}

// The children of those that die become this process's own, for the next round.
void kill_descendants() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    int killed = 0;
    for_each_entry("/proc", [&](int proc, const char* name) {
      const pid_t id = number_at(name);
      if (id > 0 && parent_of(proc, name) == getpid() && kill(id, SIGKILL) == 0) ++killed;
    });
    if (killed == 0) return;  // any that remain are another user's
    for (; killed > 0; --killed) wait(nullptr);
  }
}

// A copy of another run's lock or pipe would keep it open for as long as this program runs.
void close_all_but(int held) {
  for_each_entry("/proc/self/fd", [&](int folder, const char* name) {
    const int number = number_at(name);
    if (number >= 0 && number != held && number != folder) close(number);
  });
}

void await_end_or_stop(pid_t program, ReaperReport& report) {
  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, kStopReaper);
  while (true) {
    int status = 0;
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended == program) report.status = status;
    if (ended == program || ended < 0) return;
    if (ended > 0) continue;  // an orphan
    siginfo_t sender{};
    // A job's manager may send the same signal to all of the job's processes, as a warning.
    const bool stops = sigwaitinfo(&awaited, &sender) == kStopReaper;
    if (stops && sender.si_pid == report.parent) return;
  }
}

}  // namespace

pid_t start_reaper(const std::function<int(pid_t&)>& start, int held, ReaperReport& report) {
  report.parent = getpid();
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  // Not fork(), whose handlers stop the threads of a library such as OpenBLAS in the parent.
  const auto reaper = static_cast<pid_t>(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0));
  if (reaper != 0) {
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (reaper < 0) fail_with_errno("cannot start a process");
    return reaper;
  }
  // A group and a name of its own spare it when its parent is killed by either.
  setpgid(0, 0);
  prctl(PR_SET_NAME, "reaper");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, kStopReaper);
  if (getppid() != report.parent) _exit(0);
  pid_t program = -1;
  report.start_error = start(program);
  close_all_but(held);
  await_end_or_stop(program, report);
  kill_descendants();
  _exit(0);
}

}  // namespace phdim
