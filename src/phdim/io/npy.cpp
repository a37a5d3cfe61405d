#include "phdim/io/npy.hpp"

#include <bit>
#include <charconv>
#include <map>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"

namespace phdim {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// The header is a Python dict. Returns the text from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse("the .npy header lacks '{}'", key);
  return trim(header.substr(colon + 1));
}

// The text between the value's first character and `close`.
std::string_view enclosed(std::string_view value, char close) {
  const size_t end = value.find(close, 1);
  if (end == std::string_view::npos)
    refuse("the .npy header is damaged at '{}'", printable(value, 30));
  return value.substr(1, end - 1);
}

ElementType element_type(std::string_view descr) {
  static const std::map<std::string_view, ElementType> types{
      {"f2", ElementType::kFloat16}, {"f4", ElementType::kFloat32}, {"f8", ElementType::kFloat64},
      {"i1", ElementType::kInt8},    {"i2", ElementType::kInt16},   {"i4", ElementType::kInt32},
      {"i8", ElementType::kInt64},   {"u1", ElementType::kUint8},   {"u2", ElementType::kUint16},
      {"u4", ElementType::kUint32},  {"u8", ElementType::kUint64},  {"b1", ElementType::kUint8}};
  const std::string_view code = descr.substr(descr.empty() ? 0 : 1);
  if (code == "O")
    refuse("the array holds Python objects, expected numbers; save it with dtype=float");
  const auto found = types.find(code);
  if (found == types.end())
    refuse("the array's type is '{}', expected real numbers of at most 64 bits", printable(descr));
  return found->second;
}

std::vector<size_t> parse_shape(std::string_view tuple) {
  std::vector<size_t> shape;
  while (!(tuple = trim(tuple)).empty()) {
    const auto [end, error] =
        std::from_chars(tuple.data(), tuple.data() + tuple.size(), shape.emplace_back());
    if (error != std::errc())
      refuse("the .npy header's shape is damaged at '{}'", printable(tuple, 30));
    const size_t comma = tuple.find(',');
    tuple = comma == std::string_view::npos ? "" : tuple.substr(comma + 1);
  }
  return shape;
}

}  // namespace

bool looks_like_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Array parse_npy(const Bytes& bytes) {
  const std::string_view all = bytes.view;
  if (!looks_like_npy(all) || all.size() < 12) refuse("not a .npy file, or one cut short");
  const int version = static_cast<unsigned char>(all[6]);
  if (version < 1 || version > 3) refuse("found .npy version {}, expected 1 to 3", version);
  const size_t header_start = version == 1 ? 10 : 12;
  size_t header_size = 0;  // little-endian, in bytes 8 and on
  for (size_t at = header_start; at-- > 8;)
    header_size = header_size << 8 | static_cast<unsigned char>(all[at]);
  if (header_start + header_size > all.size()) refuse("the .npy file is cut short in its header");
  const std::string_view header = all.substr(header_start, header_size);

  const std::string_view quoted = value_of(header, "descr");
  if (!quoted.starts_with('\'') && !quoted.starts_with('"'))
    refuse("the array has named fields, expected plain numbers");
  const std::string_view descr = enclosed(quoted, quoted.front());
  const ElementType type = element_type(descr);
  Array array = Array::over({all.substr(header_start + header_size), bytes.owner}, type,
                            parse_shape(enclosed(value_of(header, "shape"), ')')));
  array.matrix.byte_swapped =
      descr.front() == (std::endian::native == std::endian::little ? '>' : '<');
  array.fortran_order = value_of(header, "fortran_order").starts_with("True");
  if (array.fortran_order) {
    array.matrix.row_stride = array.matrix.column_stride;
    array.matrix.column_stride *= static_cast<ptrdiff_t>(array.matrix.rows);
  }
  return array;
}

}  // namespace phdim
