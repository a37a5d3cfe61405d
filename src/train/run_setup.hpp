#pragma once

#include "train/data/dataset.hpp"
#include "train/network.hpp"
#include "train/tensors.hpp"

namespace phdim {

// All of a run that follows from its settings and data, before any step.
struct RunSetup {
  RunSettings settings;
  DataShape shape;
  Random stream;
  at::Device device;
  Architecture architecture;
  SampleSet train;  // with its label noise
  SampleSet test;

  RunSetup(const Json& given, Dataset dataset);

  [[nodiscard]] Network initial_network() const {
    return {architecture, stream.split("weights"), device};
  }
};

}  // namespace phdim
