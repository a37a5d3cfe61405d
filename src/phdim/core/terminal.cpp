#include "phdim/core/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {

ProgressBar::ProgressBar(Audience elsewhere)
    : ProgressBar(isatty(STDERR_FILENO) != 0 ? Audience::kTerminal : elsewhere,
                  [](const std::string& text) { std::fputs(text.c_str(), stderr); }) {}

void ProgressBar::operator()(std::string_view stage, double done) {
  using namespace std::chrono_literals;
  const Clock::time_point now = Clock::now();
  if (stage != stage_) {
    stage_ = stage;
    started_ = shown_ = now;
  }
  if (done >= 1) return clear();
  const bool on_terminal = audience_ == Audience::kTerminal;
  if (audience_ == Audience::kNobody || now - shown_ < (on_terminal ? 250ms : 10s)) return;
  shown_ = now;
  const double seconds = std::chrono::duration<double>(now - started_).count();
  const std::string left =
      done > 0 ? fmt::format(", {} left", format_duration(seconds * (1 - done) / done)) : "";
  constexpr size_t kWidth = 24;
  const auto filled = static_cast<size_t>(done * kWidth);
  const std::string bar =
      on_terminal ? fmt::format("\r\x1b[K[{:#<{}}{:{}}] ", "", filled, "", kWidth - filled) : "";
  write_(fmt::format("{}{}: {:.0f}%{}{}", bar, stage, 100 * done, left, on_terminal ? "" : "\n"));
  drawn_ = on_terminal;
}

void ProgressBar::say(std::string_view message) {
  clear();
  write_(fmt::format("{}\n", message));
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) write_("\r\x1b[K");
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
