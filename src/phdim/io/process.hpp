// Other programs: trainers, Python, Slurm. Arguments reach them as given, with no shell between.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "phdim/core/pages.hpp"
#include "phdim/io/reaper.hpp"

namespace phdim {

struct Command {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=value, over this process's own
  std::filesystem::path folder;          // to run in; empty for the current one
  bool may_detach = false;  // whether its children may leave its process group, as torchrun's do
};

struct Exit {
  int code = 0;
  int signal = 0;

  [[nodiscard]] bool succeeded() const { return code == 0 && signal == 0; }
  [[nodiscard]] std::string describe() const;
};

// A program that never outlives this object or this process, however the process ends, and
// neither do the program's own children.
class Process {
 public:
  // Its standard output and error go to `output`. `held` stays open for as long as it may run.
  Process(const Command& command, int output, int held = -1);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  std::optional<Exit> poll() { return reap(false); }
  Exit wait() { return reap(true).value_or(Exit{}); }

 private:
  std::optional<Exit> reap(bool block);
  void start(const Command& command, int output, int held);
  void stop();

  Descriptor lifeline_;
  pid_t guard_ = -1;
  pid_t child_ = -1;  // the program, or its reaper
  std::string name_;
  std::shared_ptr<ReaperReport> report_;  // if it has a reaper
};

struct Captured {
  Exit exit;
  std::string output;  // standard output and error
};

Captured run_and_capture(const Command& command);

// Where PATH has a program, if it does.
std::optional<std::filesystem::path> find_program(const std::string& name);

}  // namespace phdim
