// Slurm's own commands.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace phdim::slurm {

using Words = std::vector<std::string>;

// Slurm refused a job, perhaps because the user has too many.
class OverSubmitLimit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct QueuedJob {
  std::string id;              // of its array, if it is a task
  std::optional<size_t> task;  // its index there
  bool waits = false;
};

// The most tasks of an array.
size_t largest_array();

// Submits `command`, to run in `folder`, and returns the job's id.
std::string submit(const std::filesystem::path& folder, Words options, const Words& command);

// The user's jobs in `folder` that wait or run.
std::vector<QueuedJob> queued_in(const std::filesystem::path& folder);

// None if the job has no limit, or Slurm does not say.
std::optional<std::chrono::seconds> time_left(const std::string& job);

// These return whether Slurm agreed.
bool make_wait_for(const std::string& job, const Words& others);
bool requeue(const std::string& job);
bool cancel(const std::string& job);

}  // namespace phdim::slurm
