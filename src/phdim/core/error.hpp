#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace phdim {

// Something the user can mend: exit status 2 on the command line, ValueError in Python.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// NaN or infinity in an iterate: the training has diverged. In Python it is phdim.Diverged.
class NotFinite : public InputError {
 public:
  using InputError::InputError;
};

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

// Reports the system call that just failed, with errno's text after the message.
template <class... Args>
[[noreturn]] void fail_with_errno(fmt::format_string<Args...> message, Args&&... args) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(),
                          fmt::format(message, std::forward<Args>(args)...));
}

// Runs `work`, and puts `place` (a file, a line) before the message of any InputError.
template <class Work>
auto at_place(std::string_view place, const Work& work) {
  try {
    return work();
  } catch (const InputError& error) {
    refuse("{}: {}", place, error.what());
  }
}

}  // namespace phdim
