#include "phdim/io/safetensors.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "phdim/core/error.hpp"
#include "phdim/core/execution.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/json.hpp"

namespace phdim {
namespace {

static_assert(std::endian::native == std::endian::little, "the format is little-endian");

struct TypeName {
  std::string_view name;
  ElementType type;
};
constexpr std::array<TypeName, 13> kTypes{{{"F16", ElementType::kFloat16},
                                           {"BF16", ElementType::kBfloat16},
                                           {"F32", ElementType::kFloat32},
                                           {"F64", ElementType::kFloat64},
                                           {"I8", ElementType::kInt8},
                                           {"I16", ElementType::kInt16},
                                           {"I32", ElementType::kInt32},
                                           {"I64", ElementType::kInt64},
                                           {"U8", ElementType::kUint8},
                                           {"U16", ElementType::kUint16},
                                           {"U32", ElementType::kUint32},
                                           {"U64", ElementType::kUint64},
                                           {"BOOL", ElementType::kUint8}}};
constexpr size_t kLargestHeader = 100'000'000;  // the format's own limit

size_t whole_number(const Json& value) {
  if (!value.is_number_unsigned())
    refuse("found {} in the header, expected a whole number", printable(value.dump()));
  return value.get<size_t>();
}

Array parse_tensor(const Json& entry, const Bytes& data) {
  const auto dtype = entry.at("dtype").get<std::string>();
  const auto* const known = std::ranges::find(kTypes, dtype, &TypeName::name);
  if (known == kTypes.end())
    refuse("its type is {}, expected real numbers of 8 to 64 bits", printable(dtype));
  const size_t begin = whole_number(entry.at("data_offsets").at(0));
  const size_t end = whole_number(entry.at("data_offsets").at(1));
  if (begin > end || end > data.view.size())
    refuse("its data lies past the end; the file is cut short or damaged");
  std::vector<size_t> shape;
  for (const Json& length : entry.at("shape")) shape.push_back(whole_number(length));
  return Array::over({data.view.substr(begin, end - begin), data.owner}, known->type,
                     std::move(shape));
}

}  // namespace

Safetensors parse_safetensors(const Bytes& bytes) {
  uint64_t header_size = 0;
  if (bytes.view.size() > sizeof header_size)
    std::memcpy(&header_size, bytes.view.data(), sizeof header_size);
  if (header_size == 0 ||
      header_size > std::min(kLargestHeader, bytes.view.size() - sizeof header_size)) {
    refuse("not a safetensors file, or one cut short");
  }
  const Json header = parse_json(bytes.view.substr(sizeof header_size, header_size));
  const Bytes data{bytes.view.substr(sizeof header_size + header_size), bytes.owner};
  Safetensors contents;
  try {
    for (const auto& item : header.items()) {
      if (item.key() == "__metadata__") {
        if (!item.value().is_null()) item.value().get_to(contents.metadata);
      } else {
        contents.tensors[item.key()] = at_place(fmt::format("tensor '{}'", printable(item.key())),
                                                [&] { return parse_tensor(item.value(), data); });
      }
    }
  } catch (const Json::exception& error) {
    refuse("the safetensors header is damaged: {}", printable(error.what(), 200));
  }
  return contents;
}

void write_safetensors(const std::filesystem::path& path, const Safetensors& contents) {
  Json header = Json::object();
  if (!contents.metadata.empty()) header["__metadata__"] = contents.metadata;
  std::vector<std::string_view> pieces(2);
  size_t offset = 0;
  for (const auto& [name, array] : contents.tensors) {
    const MatrixView& matrix = array.matrix;
    const size_t row_bytes = matrix.columns * element_size(matrix.type);
    const bool one_piece = matrix.row_stride == static_cast<ptrdiff_t>(row_bytes);
    for (size_t row = 0; row < (one_piece ? 1 : matrix.rows); ++row) {
      pieces.emplace_back(reinterpret_cast<const char*>(matrix.data) + row * matrix.row_stride,
                          row_bytes * (one_piece ? matrix.rows : 1));
    }
    const size_t end = offset + matrix.rows * row_bytes;
    header[name] = {{"dtype", std::ranges::find(kTypes, matrix.type, &TypeName::type)->name},
                    {"shape", array.shape},
                    {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump();
  text.resize(round_up(text.size(), sizeof(uint64_t)), ' ');  // aligns the data
  const uint64_t header_size = text.size();
  pieces[0] = {reinterpret_cast<const char*>(&header_size), sizeof header_size};
  pieces[1] = text;
  write_file(path, pieces);
}

}  // namespace phdim
