#pragma once

#include <sys/types.h>

#include <csignal>
#include <functional>

namespace phdim {

// Tells a reaper to kill its program. It also gets this when the thread that started it ends.
inline constexpr int kStopReaper = SIGUSR1;

// What a reaper leaves for its parent, in memory that they share.
struct ReaperReport {
  pid_t parent = -1;
  int start_error = 0;
  int status = SIGKILL;  // the program's, as waitpid gives it
};

// Starts a process that stands between this one and a program. Linux gives it every orphan among
// the program's descendants, whatever session they have moved to. When the program ends it kills
// them all, and only then closes `held` and ends.
//
// `start` runs in that process, sets the program's id and returns an errno. Other threads may have
// held locks when this process was copied, so it must not allocate.
pid_t start_reaper(const std::function<int(pid_t&)>& start, int held, ReaperReport& report);

}  // namespace phdim
