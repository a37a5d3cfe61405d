#pragma once

#include <map>

#include "phdim/study/plan.hpp"

namespace phdim {

// Shares this machine's GPUs among the runs of a study.
class Gpus {
 public:
  // Refuses a plan whose runs need more than there are. `jobs` is the user's, or 0.
  Gpus(const Plan& plan, size_t jobs);

  // How many runs may go at once, or 0 if neither the GPUs nor the user limit them.
  [[nodiscard]] size_t most_runs() const { return most_runs_; }
  // The least busy GPUs, for one more run.
  [[nodiscard]] std::vector<std::string> take();
  void give_back(const std::vector<std::string>& taken);
  // Whether a run must be told which to use. If not, it sees what this process sees.
  [[nodiscard]] bool are_assigned() const { return assigned_; }

 private:
  std::vector<std::string> names_;  // as CUDA_VISIBLE_DEVICES takes them
  std::map<std::string, int> runs_on_;
  size_t per_run_ = 1;
  size_t most_runs_;
  bool assigned_ = true;
};

}  // namespace phdim
