#include "train/run_setup.hpp"

#include <cmath>

#include "phdim/run/streams.hpp"
#include "train/device.hpp"

namespace phdim {
namespace {

// Gives a share of the samples another class, chosen at random.
void add_label_noise(std::vector<float>& labels, double share, size_t classes, Random stream) {
  for (const uint32_t sample :
       stream.subset(labels.size(), std::llround(share * static_cast<double>(labels.size())))) {
    labels[sample] = static_cast<float>(
        (static_cast<size_t>(labels[sample]) + 1 + stream.below(classes - 1)) % classes);
  }
}

SampleSet on_device(Split split, const DataShape& shape, bool as_images, at::Device device) {
  const at::Tensor inputs = tensor_of(std::move(split.inputs));
  return {
      (as_images ? inputs.view({-1, dim(shape.height), dim(shape.width), dim(shape.channels)})
                 : inputs.view({-1, dim(shape.inputs())}))
          .to(device),
      tensor_of(std::move(split.targets)).to(device, shape.classes > 0 ? at::kLong : at::kFloat)};
}

}  // namespace

RunSetup::RunSetup(const Json& given, Dataset dataset)
    : settings(RunSettings::from_json(given)),
      shape(dataset.shape),
      stream(run_stream(given)),
      device(prepare_device(settings)),
      architecture(Architecture::make(settings, shape)) {
  add_label_noise(dataset.train.targets, settings.label_noise, shape.classes,
                  stream.split("label noise"));
  const bool as_images = !architecture.fully_connected();
  train = on_device(std::move(dataset.train), shape, as_images, device);
  test = on_device(std::move(dataset.test), shape, as_images, device);
}

}  // namespace phdim
