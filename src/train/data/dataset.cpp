#include "train/data/dataset.hpp"

#include <Eigen/Core>
#include <cmath>
#include <functional>

#include "phdim/core/error.hpp"
#include "phdim/core/machine.hpp"
#include "phdim/core/random.hpp"
#include "train/data/official.hpp"
#include "train/data/own.hpp"
#include "train/data/sources.hpp"

namespace phdim {
namespace {

using Eigen::Index;

struct Selection {
  const Samples& samples;
  std::vector<uint32_t> rows;

  // Calls take(a sample's values as channels × pixels, its target).
  void for_each(const RawData& data,
                const std::function<void(const Eigen::ArrayXXd&, double)>& take) const {
    const auto channels = static_cast<Index>(data.shape.channels);
    Eigen::ArrayXXd values(channels, data.shape.height * data.shape.width);
    Eigen::ArrayXXd planes(values.cols(), channels);
    for (const uint32_t row : rows) {
      samples.inputs.read(
          row, 0, std::span((data.channels_last ? values : planes).data(), data.shape.inputs()));
      if (!data.channels_last) values = planes.transpose();
      if (!std::isfinite(values.sum())) refuse("sample {} holds NaN or infinity", row + 1);
      take(values, samples.targets[row]);
    }
  }
};

// Subtracts the mean and divides by the deviation, channel by channel. The last is the target's.
struct Standardiser {
  Eigen::ArrayXd means;
  Eigen::ArrayXd deviations;

  Standardiser(const RawData& data, const Selection& train) {
    const auto channels = static_cast<Index>(data.shape.channels);
    const auto mean_of_power = [&](const Eigen::ArrayXd& centre, bool squared) {
      Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(channels + 1);
      train.for_each(data, [&](const Eigen::ArrayXXd& values, double target) {
        const Eigen::ArrayXXd offsets = values.colwise() - centre.head(channels);
        sums.head(channels) += (squared ? offsets.square().eval() : offsets).rowwise().mean();
        sums[channels] += std::pow(target - centre[channels], squared ? 2 : 1);
      });
      return Eigen::ArrayXd(sums / static_cast<double>(train.rows.size()));
    };
    means = deviations = Eigen::ArrayXd::Zero(channels + 1);
    if (data.means.empty()) {
      means = mean_of_power(means, false);
      deviations = mean_of_power(means, true).sqrt();
    }
    std::ranges::copy(data.means, means.data());
    std::ranges::copy(data.deviations, deviations.data());
    if (!data.standardise_targets) means[channels] = deviations[channels] = 0;
    deviations = (deviations > 1e-12 * means.abs()).select(deviations, 1);
  }

  Split apply(const RawData& data, const Selection& selection, Random& fingerprint) const {
    const auto channels = static_cast<Index>(data.shape.channels);
    Split split;
    split.inputs.resize(selection.rows.size() * data.shape.inputs());
    std::vector<uint64_t> factors(data.shape.inputs());
    std::ranges::generate(factors, [stream = Random(0)]() mutable { return stream.bits() | 1; });
    const Eigen::ArrayXXd shift =
        means.head(channels).replicate(1, static_cast<Index>(factors.size()) / channels);
    const Eigen::ArrayXXd divisor = deviations.head(channels).replicate(1, shift.cols());
    selection.for_each(data, [&](const Eigen::ArrayXXd& values, double target) {
      Eigen::ArrayXXf::Map(&split.inputs[split.targets.size() * factors.size()], channels,
                           values.cols()) = ((values - shift) / divisor).cast<float>();
      split.targets.push_back(
          static_cast<float>((target - means[channels]) / deviations[channels]));
      uint64_t sum = 0;
      for (size_t at = 0; at < factors.size(); ++at)
        sum += factors[at] * std::bit_cast<uint32_t>(static_cast<float>(values.data()[at]));
      fingerprint = fingerprint.split(sum).split(std::bit_cast<uint64_t>(target));
    });
    return split;
  }
};

RawData read_raw(const RunSettings& settings, const std::filesystem::path& data_dir,
                 const Execution& execution) {
  if (official_shape(settings)) {
    if (!settings.target.empty() || settings.task != "auto")
      refuse("target and task are for your own data, and {} has its own", settings.dataset);
    const Files files = official_files(settings.dataset, data_dir, execution);
    return at_place(settings.dataset, [&] { return read_official(settings, files); });
  }
  const std::filesystem::path path = std::filesystem::exists(settings.dataset)
                                         ? std::filesystem::path(settings.dataset)
                                         : data_dir / settings.dataset;
  if (!std::filesystem::exists(path))
    refuse("dataset: there is no {} beside the spec or in --data-dir", settings.dataset);
  return at_place("dataset " + settings.dataset, [&] { return read_own(settings, path); });
}

}  // namespace

Dataset load_dataset(const RunSettings& settings, const std::filesystem::path& data_dir,
                     const Execution& execution) {
  const RawData data = read_raw(settings, data_dir, execution);
  const bool has_test = data.test.inputs.rows > 0;
  Selection train{data.train, Random(0).split("split").permutation(data.train.inputs.rows)};
  Selection test{has_test ? data.test : data.train,
                 Random(0).split("split").permutation(data.test.inputs.rows)};
  if (!has_test) {
    test.rows.assign(train.rows.end() - static_cast<ptrdiff_t>(train.rows.size() / 5),
                     train.rows.end());
    train.rows.resize(train.rows.size() - test.rows.size());
  }
  if (train.rows.empty() || test.rows.empty() || data.shape.inputs() == 0) {
    refuse("{} has {} samples of {} inputs, expected at least 5 samples and 1 input",
           settings.dataset, data.train.inputs.rows, data.shape.inputs());
  }
  if (settings.train_samples > train.rows.size())
    refuse("train_samples is {}, but {} has {} to train on", settings.train_samples,
           settings.dataset, train.rows.size());
  if (settings.train_samples > 0) train.rows.resize(settings.train_samples);

  Dataset dataset{.shape = data.shape, .notes = data.notes};
  dataset.shape.train = train.rows.size();
  dataset.shape.test = test.rows.size();
  require_memory(static_cast<double>(sizeof(float) * data.shape.inputs() *
                                     (train.rows.size() + test.rows.size())),
                 settings.dataset);
  at_place(settings.dataset, [&] {
    const Standardiser standardiser(data, train);
    Random fingerprint =
        Random(data.shape.classes).split(data.shape.height).split(data.shape.width);
    dataset.train = standardiser.apply(data, train, fingerprint);
    dataset.test = standardiser.apply(data, test, fingerprint);
    dataset.fingerprint = fmt::format("{:016x}", fingerprint.bits());
  });
  return dataset;
}

}  // namespace phdim
