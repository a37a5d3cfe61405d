#include "fuzz/parsers.hpp"

#include <functional>
#include <map>

#include "phdim/core/error.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/npy.hpp"
#include "phdim/io/safetensors.hpp"
#include "phdim/io/table_file.hpp"
#include "phdim/study/spec.hpp"
#include "train/data/formats.hpp"

namespace phdim {
namespace {

void touch(const MatrixView& matrix) {
  if (matrix.columns > 0) static_cast<void>(matrix.to_floats());
}

void read_as_table_and_points(const Bytes& bytes) {
  try {
    touch(parse_delimited_points(as_text(bytes.view)));
  } catch (const InputError&) {
  }
  to_csv(parse_table(bytes.view));
}

}  // namespace

bool exercise_parser(std::string_view parser, std::string_view bytes) {
  static const std::map<std::string_view, std::function<void(const Bytes&)>> parsers{
      {"npy", [](const Bytes& file) { touch(parse_npy(file).matrix); }},
      {"safetensors",
       [](const Bytes& file) {
         for (const auto& tensor : parse_safetensors(file).tensors) touch(tensor.second.flat());
       }},
      {"idx", [](const Bytes& file) { touch(parse_idx(file).matrix); }},
      {"cifar",
       [](const Bytes& file) { touch(parse_cifar(file, 2 - file.view.size() % 2).inputs); }},
      {"table", read_as_table_and_points},
      {"spec",
       [](const Bytes& file) { static_cast<void>(Spec::parse(file.view, "spec").columns()); }},
  };
  try {
    parsers.at(parser)({bytes, nullptr});
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace phdim
