#pragma once

#include "phdim/run/data_shape.hpp"

namespace phdim {

// The host's memory that CUDA's libraries take. PyTorch's users report up to 2 GB.
inline constexpr double kCudaHostBytes = 2.5e9;

// The samples that a loss_tolerance is taken to need. The run itself finds out.
inline constexpr size_t kUsualLosses = 2048;

// What one run of phdim-train needs. How long SGD takes to converge is not known beforehand.
struct RunCost {
  size_t parameters = 0;
  bool sketched = false;
  double trajectory_bytes = 0;
  double memory_bytes = 0;  // with the trajectory, and without kCudaHostBytes
  double disk_bytes = 0;
  double flops_per_step = 0;
  double recording_flops = 0;
  double measuring_flops = 0;  // if no pair of iterates can be skipped

  static RunCost estimate(const RunSettings& settings, const DataShape& data);
};

}  // namespace phdim
