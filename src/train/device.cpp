#include "train/device.hpp"

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <torch/cuda.h>
#include <torch/version.h>

#include "phdim/core/error.hpp"

namespace phdim {

size_t usable_gpus(const RunSettings& settings) {
  const size_t count = settings.device == "cpu" ? 0 : torch::cuda::device_count();
  if (settings.device == "cuda" && count == 0) {
    refuse(
        "device: found no GPU for \"cuda\". phdim-train is built on LibTorch {}; to use the "
        "PyTorch of your Python, build with PHDIM_TORCH_PYTHON (docs/install.md)",
        torch_version());
  }
  return count;
}

c10::Device prepare_device(const RunSettings& settings) {
  at::set_num_threads(settings.threads);
  if (usable_gpus(settings) == 0) return c10::kCPU;
  // TF32 keeps 10 bits of each factor, and that rounding can outweigh a step.
  at::globalContext().setAllowTF32CuDNN(false);
  at::globalContext().setAllowTF32CuBLAS(false);
  return c10::kCUDA;
}

std::string torch_version() {
  return fmt::format("{}.{}.{}", TORCH_VERSION_MAJOR, TORCH_VERSION_MINOR, TORCH_VERSION_PATCH);
}

}  // namespace phdim
