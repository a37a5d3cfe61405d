#include "phdim/run/model_file.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/core/named_tensor.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/checkpoints.hpp"
#include "phdim/io/safetensors.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

std::map<std::string, Array> tensors_of(const fs::path& path) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] {
    if (is_shard(path)) refuse("this is a part of a model; load it, and use phdim.measure_model");
    return parse_safetensors(bytes).tensors;
  });
}

// Attention's masks are saved beside the weights. They hold two values, of which one is zero.
bool is_mask(const MatrixView& values) {
  std::set<double> seen;
  for (size_t index = 0; index < values.columns && seen.size() <= 2; ++index) {
    const double value = values.at(0, index);
    if (std::isnan(value)) return false;
    seen.insert(value);
  }
  return seen.size() == 2 && seen.contains(0);
}

void add_initial(Weights& weights, const fs::path& path) {
  const std::map<std::string, Array> tensors = tensors_of(path);
  for (WeightLayer& layer : weights.layers) {
    const auto found = tensors.find(layer.name);
    if (found == tensors.end() || found->second.shape != layer.shape)
      refuse("{}: it has no '{}' of the shape ({})", path.string(), printable(layer.name),
             fmt::join(layer.shape, ", "));
    layer.initial = found->second.matrix;
  }
}

}  // namespace

Weights read_model_file(const fs::path& path, const std::optional<fs::path>& initial) {
  Weights weights;
  std::set<std::string_view> seen;
  std::vector<std::string> left_out;
  bool has_batch_norm = false;
  for (const auto& [name, array] : tensors_of(path)) {
    const MatrixView values = array.flat();
    has_batch_norm = has_batch_norm || is_running_statistic(name);
    if (is_running_statistic(name) || values.columns == 0) continue;
    const bool is_layer = array.shape.size() >= 2;
    const bool holds_floats = values.type <= ElementType::kFloat64;
    if (!holds_floats || (is_layer && (is_mask(values) || seen.contains(array.bytes())))) {
      left_out.push_back(printable(name));
      continue;
    }
    weights.parameter_count += values.columns;
    if (!is_layer) continue;
    seen.insert(array.bytes());
    weights.layers.push_back({name, array.shape, array.matrix});
  }
  if (weights.layers.empty())
    refuse("{}: found no layer, which is a tensor of real numbers with two axes or more",
           path.string());
  if (initial) add_initial(weights, *initial);
  if (!left_out.empty())
    weights.notes.push_back(fmt::format("Left out as integers, masks or tied copies: {}.",
                                        printable(fmt::to_string(fmt::join(left_out, ", ")), 300)));
  if (has_batch_norm)
    weights.notes.emplace_back(
        "A file does not show which layer feeds a batch norm, so none is folded, and the norms of "
        "layers need not say anything of the function. phdim.measure_model folds them.");
  return weights;
}

}  // namespace phdim
