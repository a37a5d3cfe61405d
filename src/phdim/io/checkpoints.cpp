#include "phdim/io/checkpoints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/npy.hpp"
#include "phdim/io/safetensors.hpp"

namespace phdim {

namespace fs = std::filesystem;

namespace {

bool is_parameter(const std::string& name, const Array& array) {
  return array.matrix.type <= ElementType::kFloat64 && !name.ends_with("running_mean") &&
         !name.ends_with("running_var");
}

// The first number in a name that is called a step, an iteration or an epoch. Empty if none is.
std::string step_in(const fs::path& file, const fs::path& folder) {
  static const std::regex counter(R"((?:step|iter|epoch)\D{0,6}0*(\d+))", std::regex::icase);
  const std::string name = file.lexically_relative(folder);
  std::smatch match;
  return std::regex_search(name, match, counter) ? match.str(1) : "";
}

std::string without_digits(const fs::path& file, const fs::path& folder) {
  std::string name = file.lexically_relative(folder);
  std::erase_if(name, [](char letter) { return letter >= '0' && letter <= '9'; });
  return name;
}

}  // namespace

std::vector<fs::path> list_checkpoints(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (entry.filename().string().starts_with('.')) continue;
    if (fs::is_directory(entry)) {
      if (fs::exists(entry / "model.safetensors")) files.push_back(entry / "model.safetensors");
    } else if (entry.extension() == ".safetensors" || entry.extension() == ".npy") {
      files.push_back(entry);
    }
  }
  if (files.empty())
    refuse("{}: found no .safetensors or .npy checkpoints in this folder", folder.string());
  std::ranges::sort(files, [](const fs::path& left, const fs::path& right) {
    return natural_less(left.native(), right.native());
  });
  // A best.safetensors among step-N.safetensors has no known place in the trajectory.
  for (const fs::path& file : files) {
    if (without_digits(file, folder) != without_digits(files.front(), folder)) {
      refuse(
          "{}: cannot tell the order of '{}' and '{}'; checkpoints' names may differ only in their "
          "numbers",
          folder.string(), files.front().lexically_relative(folder).string(),
          file.lexically_relative(folder).string());
    }
  }
  const auto backwards =
      std::ranges::adjacent_find(files, [&](const fs::path& first, const fs::path& second) {
        return natural_less(step_in(second, folder), step_in(first, folder));
      });
  if (backwards != files.end())
    refuse("{}: '{}' sorts before '{}', against their steps; put the step first in the names",
           folder.string(), backwards[0].lexically_relative(folder).string(),
           backwards[1].lexically_relative(folder).string());
  return files;
}

Checkpoint read_checkpoint(const fs::path& path) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] {
    Checkpoint checkpoint;
    const auto add = [&](const std::string& name, const Array& array) {
      checkpoint.tensors.push_back(array.flat());
      checkpoint.layout += fmt::format("{} ({}){}\n", name, fmt::join(array.shape, ", "),
                                       array.fortran_order ? " in Fortran order" : "");
    };
    if (path.extension() == ".npy") {
      add("array", parse_npy(bytes));
      return checkpoint;
    }
    for (const auto& [name, array] : parse_safetensors(bytes).tensors) {
      if (is_parameter(name, array)) add(name, array);
    }
    return checkpoint;
  });
}

}  // namespace phdim
