#include "phdim/run/architecture.hpp"

#include <algorithm>
#include <numeric>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"

namespace phdim {
namespace {

// Follows the shape of a sample from layer to layer.
class Builder {
 public:
  explicit Builder(const DataShape& data) : shape_(data) {}

  void linear(size_t outputs) {
    layers.push_back({shape_.inputs(), outputs});
    shape_ = {outputs};
  }

  void convolution(size_t channels, size_t kernel, size_t stride, size_t padding) {
    shrink(kernel, stride, padding);
    layers.push_back(
        {shape_.channels, channels, kernel, stride, padding, 1, 1, shape_.height * shape_.width});
    shape_.channels = channels;
  }

  // A pool larger than the image, as the CNN's last is for 28 × 28 pixels, takes all of it.
  void max_pool(size_t side, size_t stride) {
    layers.back().pool = std::min({side, shape_.height, shape_.width});
    layers.back().pool_stride = stride;
    shrink(layers.back().pool, stride, 0);
  }

  std::vector<Layer> layers;

 private:
  void shrink(size_t window, size_t stride, size_t padding) {
    for (size_t* side : {&shape_.height, &shape_.width})
      *side = (*side + 2 * padding - window) / stride + 1;
  }

  DataShape shape_;
};

void add_alexnet(Builder& net, size_t channels) {
  net.convolution(channels, 4, 2, 2);
  net.max_pool(3, 2);
  net.convolution(channels, 5, 1, 2);
  net.max_pool(3, 2);
  for (int repeat = 0; repeat < 3; ++repeat) net.convolution(channels, 3, 1, 1);
  net.max_pool(3, 2);
  for (int repeat = 0; repeat < 2; ++repeat) net.linear(7 * channels);
}

void add_cnn(Builder& net, size_t channels) {
  for (const size_t pool : {1, 2, 2, 8}) {
    net.convolution(channels, 3, 1, 1);
    net.max_pool(pool, pool);
    channels *= 2;
  }
}

void require_suitable(const RunSettings& settings, const DataShape& data) {
  if (settings.model != "fcn" && data.height * data.width == 1) {
    throw UnsuitableSetting(
        "model", fmt::format("{} needs images, and {} has plain features; use fcn", settings.model,
                             settings.dataset));
  }
  if (settings.model != "fcn" && settings.depth != RunSettings().depth) {
    throw UnsuitableSetting("depth",
                            "only an fcn has a depth to set, and the model is " + settings.model);
  }
  if (data.classes == 0 && (settings.init != "standard" || settings.label_noise > 0)) {
    throw UnsuitableSetting(
        settings.label_noise > 0 ? "label_noise" : "init",
        fmt::format("it needs class labels, and {} is a regression", settings.dataset));
  }
}

template <class Count>
size_t sum_over(const std::vector<Layer>& layers, const Count& count) {
  return std::transform_reduce(layers.begin(), layers.end(), size_t{0}, std::plus(), count);
}

}  // namespace

Architecture Architecture::make(const RunSettings& settings, const DataShape& data) {
  require_suitable(settings, data);
  Builder net(data);
  if (settings.model == "alexnet") {
    add_alexnet(net, settings.layer_width());
  } else if (settings.model == "cnn") {
    add_cnn(net, settings.layer_width());
  } else {
    for (size_t layer = 1; layer < settings.depth; ++layer) net.linear(settings.layer_width());
  }
  net.linear(data.outputs());
  Architecture architecture{std::move(net.layers)};
  if (architecture.parameters() > limits::kParameters) {
    throw UnsuitableSetting("width", fmt::format("the model has {} parameters, expected at most {}",
                                                 architecture.parameters(), limits::kParameters));
  }
  return architecture;
}

size_t Architecture::parameters() const {
  return sum_over(layers, [](const Layer& layer) { return layer.weights() + layer.outputs; });
}

double Architecture::flops() const {
  return 2 * static_cast<double>(sum_over(
                 layers, [](const Layer& layer) { return layer.weights() * layer.positions; }));
}

size_t Architecture::examples_at_once() const {
  constexpr size_t kValues = size_t{1} << 22;  // more would leave the cache
  return std::clamp<size_t>(kValues / activations(), 16, 512);
}

size_t Architecture::activations() const {
  return sum_over(layers, [](const Layer& layer) { return layer.outputs * layer.positions; });
}

}  // namespace phdim
