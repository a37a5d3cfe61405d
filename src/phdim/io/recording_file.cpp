#include "phdim/io/recording_file.hpp"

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
  } catch (const Json::exception& error) {
    refuse("the recording's description is damaged: {}", error.what());
  }
  recording.weights = file.tensors.at("weights").matrix;
  if (file.tensors.contains("losses")) recording.losses = file.tensors.at("losses").matrix;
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
  Safetensors file;
  file.metadata[kMetadataKey] = facts.dump();
  file.tensors["weights"] = {{recording.weights.rows, recording.weights.columns},
                             recording.weights};
  if (recording.losses.rows > 0)
    file.tensors["losses"] = {{recording.losses.rows, recording.losses.columns}, recording.losses};
  write_safetensors(path, file);
}

bool is_recording_file(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return false;
  const Bytes bytes = read_file(path);  // a length of 8 bytes, and then JSON
  return bytes.view.size() > 8 && bytes.view.substr(6, 3) == std::string_view("\0\0{", 3);
}

Recording open_recording(const std::filesystem::path& path) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] { return parse_recording(bytes); });
}

}  // namespace phdim
