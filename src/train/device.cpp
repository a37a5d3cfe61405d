#include "train/device.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/cuda.h>
#include <torch/version.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "phdim/core/error.hpp"

namespace phdim {

namespace {

// Slurm sets the first for a batch or interactive job, and the second for a step of srun.
bool job_has_gpus() {
  return std::ranges::any_of(std::array{"SLURM_JOB_GPUS", "SLURM_STEP_GPUS"}, [](const char* name) {
    const char* gpus = std::getenv(name);
    return gpus != nullptr && *gpus != '\0';
  });
}

}  // namespace

size_t usable_gpus(const RunSettings& settings) {
  if (settings.device == "cpu") return 0;
  const size_t count = torch::cuda::device_count();
  if (count == 0 && (settings.device == "cuda" || job_has_gpus())) {
    refuse(
        "device: found no GPU{}. phdim-train is built on LibTorch {}; to use the "
        "PyTorch of your Python, build with PHDIM_TORCH_PYTHON (docs/install.md), or else set "
        "device = \"cpu\"",
        settings.device == "cuda" ? " for \"cuda\"" : ", though this Slurm job was given one",
        torch_version());
  }
  return count;
}

c10::Device prepare_device(const RunSettings& settings) {
  at::set_num_threads(settings.threads);
  // Else cuDNN may choose a convolution by timing it, or one that adds in no fixed order.
  at::globalContext().setBenchmarkCuDNN(false);
  at::globalContext().setDeterministicCuDNN(true);
  if (usable_gpus(settings) == 0) return c10::kCPU;
  // TF32 keeps 10 bits of each factor, and that rounding can outweigh a step.
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setAllowTF32CuBLAS(false);
  return c10::kCUDA;
}

bool cudnn_is_deterministic() { return at::globalContext().deterministicCuDNN(); }

std::string torch_version() {
  return fmt::format("{}.{}.{}", TORCH_VERSION_MAJOR, TORCH_VERSION_MINOR, TORCH_VERSION_PATCH);
}

}  // namespace phdim
