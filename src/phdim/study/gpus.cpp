#include "phdim/study/gpus.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <sstream>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/process.hpp"

namespace phdim {
namespace {

using Names = std::vector<std::string>;

// CUDA reads the list up to its first entry that names no device, such as -1.
Names listed_in(const std::string& variable) {
  const std::regex device(R"(\d+|(GPU|MIG)-.+)");
  Names names;
  std::istringstream entries(variable);
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::string name(trim(entry));
    if (!std::regex_match(name, device)) break;
    add_once(names, name);
  }
  return names;
}

// By UUID, since CUDA and nvidia-smi may number the devices differently. A GPU that is split by
// MIG is followed by its instances, and only those can be used.
Names installed() {
  if (!find_program("nvidia-smi")) return {};
  const std::string listing = run_and_capture({{"nvidia-smi", "-L"}}).output;
  const std::regex uuid(R"(UUID: ((GPU|MIG)-[^)\s]+))");
  Names names;
  for (std::sregex_iterator match(listing.begin(), listing.end(), uuid);
       match != std::sregex_iterator(); ++match) {
    if ((*match)[2] == "MIG" && !names.empty() && names.back().starts_with("GPU")) names.pop_back();
    names.push_back((*match)[1]);
  }
  return names;
}

Names usable_gpus(const Plan& plan) {
  const char* variable = std::getenv("CUDA_VISIBLE_DEVICES");
  Names names = variable != nullptr ? listed_in(variable) : Names();
  if (plan.own_trainer) return variable == nullptr && plan.gpus_per_run > 0 ? installed() : names;
  // phdim-train has counted those that it can use.
  if (variable != nullptr) {
    names.resize(std::min(names.size(), plan.gpus));
  } else {
    for (size_t index = 0; index < plan.gpus; ++index) names.push_back(std::to_string(index));
  }
  return names;
}

}  // namespace

Gpus::Gpus(const Plan& plan, size_t jobs) : names_(usable_gpus(plan)), most_runs_(jobs) {
  if (!plan.gpus_per_run) {  // each GPU is taken to serve one run
    if (jobs == 0) most_runs_ = names_.size();
    assigned_ = names_.size() > 1 && most_runs_ > 1;
    return;
  }
  const double need = *plan.gpus_per_run;
  per_run_ = static_cast<size_t>(std::ceil(need));
  if (per_run_ == 0) return;
  if (per_run_ > names_.size())
    refuse("{}: gpus: a run needs {}, and {} finds {}", plan.name, need,
           plan.own_trainer ? "CUDA_VISIBLE_DEVICES, or else nvidia-smi," : "phdim-train",
           count_of(names_.size(), "GPU"));
  // The margin lets 0.333... fit three times.
  const size_t room =
      need < 1 ? names_.size() * static_cast<size_t>(1.001 / need) : names_.size() / per_run_;
  most_runs_ = jobs > 0 ? std::min(jobs, room) : room;
}

Names Gpus::take() {
  if (!assigned_) return {};
  Names taken = names_;
  std::ranges::stable_sort(taken, {}, [&](const std::string& name) { return runs_on_[name]; });
  taken.resize(per_run_);
  for (const std::string& name : taken) ++runs_on_[name];
  return taken;
}

void Gpus::give_back(const Names& taken) {
  for (const std::string& name : taken) --runs_on_[name];
}

}  // namespace phdim
