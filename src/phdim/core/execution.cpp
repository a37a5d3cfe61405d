#include "phdim/core/execution.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "phdim/core/machine.hpp"

namespace phdim {

namespace {

// GNU OpenMP's threads do not survive a fork, and a child that asks for them waits for ever. So the
// workers of Python's multiprocessing, for one, use a single thread.
std::atomic<bool> forked = false;
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

}  // namespace

int Execution::thread_count() const { return threads > 0 ? threads : usable_cores(); }

void parallel_for(size_t count, const Execution& execution, std::string_view stage,
                  const std::function<void(size_t)>& body) {
  const bool nested = omp_in_parallel() != 0;
  const int threads =
      nested || forked ? 1 : static_cast<int>(std::min<size_t>(count, execution.thread_count()));
  if (threads <= 1) {
    for (size_t index = 0; index < count; ++index) {
      body(index);
      if (!nested)
        execution.report(stage, static_cast<double>(index + 1) / static_cast<double>(count));
    }
    return;
  }

  std::atomic<size_t> next = 0;
  std::atomic<size_t> finished = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  size_t failed_index = count;
#pragma omp parallel num_threads(threads)
  for (size_t index = next++; index < count; index = next++) {
    try {
      body(index);
      const auto done = static_cast<double>(++finished);
      if (omp_get_thread_num() == 0) execution.report(stage, done / static_cast<double>(count));
    } catch (...) {
      next = count;
      const std::lock_guard lock(failure_mutex);
      if (index < failed_index) {
        failed_index = index;
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace phdim
