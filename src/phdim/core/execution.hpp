#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace phdim {

// How work is carried out. Nothing here changes a result, not even in the last bit.
struct Execution {
  int threads = 0;  // 0: every core that the process may use
  // Called on the caller's thread with the stage and its finished share. Throw to stop the work.
  std::function<void(std::string_view stage, double done)> on_progress;

  [[nodiscard]] int thread_count() const;
  [[nodiscard]] Execution silent() const { return {threads, nullptr}; }
  void report(std::string_view stage, double done) const {
    if (on_progress) on_progress(stage, done);
  }
};

// Runs body(0) ... body(count - 1) in any order, and rethrows the lowest index's exception.
// Inside another parallel_for it runs on the calling thread alone.
void parallel_for(size_t count, const Execution& execution, std::string_view stage,
                  const std::function<void(size_t)>& body);

constexpr size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t round_up(size_t value, size_t step) { return divide_up(value, step) * step; }

}  // namespace phdim
