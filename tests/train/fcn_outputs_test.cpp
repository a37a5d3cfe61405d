#include "train/fcn_outputs.hpp"

#include <cmath>

#include "phdim/core/random.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

std::vector<double> plain_forward(const Architecture& net, const float* parameters,
                                  std::vector<double> values) {
  for (const Layer& layer : net.layers) {
    std::vector<double> sums(parameters + layer.weights(),
                             parameters + layer.weights() + layer.outputs);
    for (size_t at = 0; at < layer.weights(); ++at)
      sums[at / layer.inputs] += parameters[at] * values[at % layer.inputs];
    for (double& sum : sums) sum = &layer == &net.layers.back() ? sum : std::max(sum, 0.0);
    parameters += layer.weights() + layer.outputs;
    values = sums;
  }
  return values;
}

TEST(FcnOutputs, EqualAPlainForwardPassOnEveryInstructionSet) {
  on_every_instruction_set([] {
    for (const auto& [depth, width, classes, samples] : std::vector<std::array<size_t, 4>>{
             {1, 1, 0, 1}, {2, 1, 3, 33}, {5, 21, 0, 300}, {3, 47, 11, 95}}) {
      const DataShape shape{.channels = 13, .classes = classes};
      const Architecture net = Architecture::make({.depth = depth, .width = width}, shape);
      Random stream(depth);
      const auto draw = [&] { return static_cast<float>(stream.uniform() - 0.5); };
      std::vector<float> inputs(samples * shape.inputs());
      std::ranges::generate(inputs, [&] { return std::max(draw(), 0.1F); });  // with a background
      std::vector<float> parameters(net.parameters());
      std::ranges::generate(parameters, draw);
      FcnOutputs fcn(net, inputs, parameters.data());
      std::ranges::generate(parameters, draw);  // far from those that formed the tiles
      std::vector<float> outputs(samples * shape.outputs());
      fcn.compute(parameters.data(), outputs.data(), {}, [] {});
      for (size_t at = 0; at < outputs.size(); ++at) {
        const float* sample = &inputs[at / shape.outputs() * shape.inputs()];
        ASSERT_NEAR(outputs[at],
                    plain_forward(net, parameters.data(),
                                  {sample, sample + shape.inputs()})[at % shape.outputs()],
                    1e-5);
      }
    }
  });
}

}  // namespace
}  // namespace phdim
