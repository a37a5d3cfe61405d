#include "phdim/io/recording_file.hpp"

#include <array>

#include "phdim/core/error.hpp"
#include "phdim/io/json.hpp"
#include "phdim/io/safetensors.hpp"

namespace phdim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, holds_distances, parameters, weight_columns,
                                   loss_samples, loss_columns, train_samples, weight_norm,
                                   significant_bits)

namespace {

constexpr int kFormat = 1;
constexpr const char* kMetadataKey = "phdim_recording";
constexpr std::array kHalves{"losses_half_0", "losses_half_1", "losses_half_2"};

// Calls visit(key, member) for each fact that a file may lack.
template <class SomeRecording, class Visit>
void for_each_optional_fact(SomeRecording& recording, const Visit& visit) {
  visit("counted_tensors", recording.counted_tensors);
  visit("counted_parameters", recording.counted_parameters);
  visit("left_out", recording.left_out);
  visit("unchanged_iterates", recording.unchanged_iterates);
  visit("rounding", recording.rounding);
  visit("loss_correlation", recording.loss_correlation);
  visit("loss_near_over_far", recording.loss_near_over_far);
  visit("loss_step_in_roundings", recording.loss_step_in_roundings);
  visit("certain_losses", recording.certain_losses);
  visit("losses_suffice", recording.losses_suffice);
}

template <class T>
void read_fact(const nlohmann::json& json, T& member) {
  json.get_to(member);
}
template <class T>
void read_fact(const nlohmann::json& json, std::optional<T>& member) {
  if (!json.is_null()) member = json.get<T>();
}

template <class T>
nlohmann::json fact_of(const T& member) {
  return member;
}
template <class T>
nlohmann::json fact_of(const std::optional<T>& member) {
  return member ? nlohmann::json(*member) : nlohmann::json();
}

bool has_sound_halves(const Recording& recording) {
  if (!recording.certain_losses) return true;
  if (!recording.holds_distances) return *recording.certain_losses <= recording.losses.columns;
  return recording.half_distances.size() == kHalves.size();
}

Array array_of(const MatrixView& matrix) { return {{matrix.rows, matrix.columns}, matrix}; }

Recording parse_recording(const Bytes& bytes) {
  const Safetensors file = parse_safetensors(bytes);
  if (!file.metadata.contains(kMetadataKey) || !file.tensors.contains("weights")) {
    refuse(
        "this safetensors file is not a phdim recording; to measure checkpoints, give their "
        "folder");
  }
  Recording recording;
  try {
    const nlohmann::json facts = parse_json(file.metadata.at(kMetadataKey));
    if (facts.at("format") != kFormat)
      refuse("the recording has format {}, and this phdim reads format {}; upgrade phdim",
             facts.at("format").dump(), kFormat);
    facts.get_to(recording);
    for_each_optional_fact(recording, [&](const char* key, auto& member) {
      if (facts.contains(key)) read_fact(facts[key], member);
    });
  } catch (const Json::exception& error) {
    refuse("the recording's description is damaged: {}", error.what());
  }
  recording.weights = file.tensors.at("weights").matrix;
  if (file.tensors.contains("losses")) recording.losses = file.tensors.at("losses").matrix;
  for (const char* half : kHalves) {
    if (file.tensors.contains(half))
      recording.half_distances.push_back(file.tensors.at(half).matrix);
  }
  if (!has_sound_halves(recording)) refuse("the recording is damaged: its losses lack a half");
  if (recording.losses.rows > 0 &&
      (recording.losses.rows != recording.weights.rows || recording.loss_columns == 0)) {
    refuse("the recording is damaged: its losses do not match its weights");
  }
  return recording;
}

}  // namespace

void save_recording(const std::filesystem::path& path, const Recording& recording) {
  nlohmann::json facts = recording;
  facts["format"] = kFormat;
  for_each_optional_fact(
      recording, [&](const char* key, const auto& member) { facts[key] = fact_of(member); });
  Safetensors file;
  file.metadata[kMetadataKey] = facts.dump();
  file.tensors["weights"] = array_of(recording.weights);
  if (recording.losses.rows > 0) file.tensors["losses"] = array_of(recording.losses);
  for (size_t half = 0; half < recording.half_distances.size(); ++half)
    file.tensors[kHalves.at(half)] = array_of(recording.half_distances[half]);
  write_safetensors(path, file);
}

bool is_recording_file(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  const Bytes bytes = read_file(path);  // a length of 8 bytes, and then JSON
  return bytes.view.size() > 8 && bytes.view.substr(6, 3) == std::string_view("\0\0{", 3);
}

bool is_model_file(const std::filesystem::path& path) {
  if (!is_recording_file(path)) return false;
  const Bytes bytes = read_file(path);
  return at_place(path.string(),
                  [&] { return !parse_safetensors(bytes).metadata.contains(kMetadataKey); });
}

Recording open_recording(const std::filesystem::path& path) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] { return parse_recording(bytes); });
}

}  // namespace phdim
