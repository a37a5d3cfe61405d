// What the programs print on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace phdim {

// An Execution's on_progress. On a terminal it draws a bar with the time left, once a stage has
// taken a moment. In a log it prints a line now and then.
class ProgressBar {
 public:
  enum class Audience : uint8_t { kTerminal, kLog, kNobody };
  using Write = std::function<void(const std::string&)>;

  // On standard error, for `elsewhere` if that is no terminal.
  explicit ProgressBar(Audience elsewhere = Audience::kNobody);
  ProgressBar(Audience audience, Write write) : audience_(audience), write_(std::move(write)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  void operator()(std::string_view stage, double done);
  // Prints a line above the bar.
  void say(std::string_view message);
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  Audience audience_;
  Write write_;
  bool drawn_ = false;
  std::string stage_;
  Clock::time_point started_;
  Clock::time_point shown_;
};

// Runs a program's body and reports what it throws. The status is 2 for bad input, else 1.
int exit_status_of(std::string_view program, const std::function<int()>& body);

}  // namespace phdim
