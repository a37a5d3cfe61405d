#include "phdim/core/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

ProgressBar::ProgressBar(bool also_in_logs)
    : on_terminal_(isatty(STDERR_FILENO) != 0), also_in_logs_(also_in_logs) {}

void ProgressBar::operator()(std::string_view stage, double done) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (stage != stage_) {
    stage_ = stage;
    started_ = shown_ = now;
  }
  if (done >= 1) return clear();
  if (on_terminal_ ? now - shown_ < 250ms : !also_in_logs_ || now - shown_ < 10s) return;
  shown_ = now;
  const double seconds = std::chrono::duration<double>(now - started_).count();
  const std::string left =
      done > 0 ? fmt::format(", {} left", format_duration(seconds * (1 - done) / done)) : "";
  constexpr size_t kWidth = 24;
  const auto filled = static_cast<size_t>(done * kWidth);
  const std::string bar =
      on_terminal_ ? fmt::format("\r\x1b[K[{:#<{}}{:{}}] ", "", filled, "", kWidth - filled) : "";
  std::fputs(
      fmt::format("{}{}: {:.0f}%{}{}", bar, stage, 100 * done, left, on_terminal_ ? "" : "\n")
          .c_str(),
      stderr);
  drawn_ = on_terminal_;
}

void ProgressBar::say(std::string_view message) {
  clear();
  std::fputs(fmt::format("{}\n", message).c_str(), stderr);
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

int exit_status_of(std::string_view program, const std::function<int()>& body) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error with a message
  try {
    const int status = body();
    if (std::fflush(stdout) != 0) fail_with_errno("cannot write the output");
    return status;
  } catch (const std::exception& error) {
    const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    std::fputs(
        fmt::format("{}: {}\n", program, out_of_memory ? "out of memory" : error.what()).c_str(),
        stderr);
    return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
  }
}

}  // namespace phdim
