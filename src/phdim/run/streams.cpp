#include "phdim/run/streams.hpp"

#include <bit>
#include <set>

#include "phdim/run/settings.hpp"

namespace phdim {

Random run_stream(const Json& settings) {
  const RunSettings run = RunSettings::from_json(settings);
  const Random stream = Random(run.seed)
                            .split(std::bit_cast<uint64_t>(run.learning_rate))
                            .split(run.batch_size)
                            .split(run.model)
                            .split(run.depth)
                            .split(run.layer_width())
                            .split(run.init);
  Json checked = Json::object();
  for (const auto& item : settings.items()) {
    const auto [name, value] = checked_setting(item.key(), item.value());
    checked[name] = value;
  }
  return split_by_later_settings(stream, without_defaults(checked));
}

Random split_by_later_settings(Random stream, const Json& changed) {
  // Stored runs must repeat, so these enter the stream as above or not at all. Never add to them.
  static const std::set<std::string> first_settings{
      "dataset",   "target",      "task",     "train_samples", "label_noise",   "model",
      "depth",     "width",       "init",     "learning_rate", "batch_size",    "seed",
      "max_steps", "check_every", "iterates", "loss_samples",  "memory_budget", "alpha",
      "draws",     "scale",       "device",   "threads"};
  const nlohmann::json sorted = changed;
  for (const auto& item : sorted.items()) {
    const bool trains = !is_readout_setting(item.key()) && item.key() != "loss_tolerance";
    if (trains && !first_settings.contains(item.key()))
      stream = stream.split(item.key()).split(item.value().dump());
  }
  return stream;
}

}  // namespace phdim
