#include "train/data/formats.hpp"

#include <array>
#include <boost/endian/conversion.hpp>

#include "phdim/core/error.hpp"
#include "phdim/io/delimited.hpp"

namespace phdim {

Array parse_idx(const Bytes& bytes) {
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.view.data());
  const size_t axes = bytes.view.size() >= 4 ? start[3] : 0;
  const size_t header = 4 + 4 * axes;
  if (axes == 0 || bytes.view.size() < header ||
      !bytes.view.starts_with(std::string_view("\0\0\x08", 3))) {
    refuse("not an IDX file of unsigned bytes");
  }
  std::vector<size_t> shape;
  for (size_t axis = 0; axis < axes; ++axis)
    shape.push_back(boost::endian::load_big_u32(start + 4 + 4 * axis));
  return Array::over({bytes.view.substr(header), bytes.owner}, ElementType::kUint8,
                     std::move(shape));
}

Samples parse_cifar(const Bytes& bytes, size_t label_bytes) {
  constexpr size_t kPixels = size_t{3} * 32 * 32;
  const size_t record = label_bytes + kPixels;
  if (bytes.view.empty() || bytes.view.size() % record != 0) {
    refuse(
        "found {} bytes, expected whole records of {}; the file is cut short, or not CIFAR's "
        "binary version",
        bytes.view.size(), record);
  }
  Samples samples{MatrixView::row_major(bytes.view.data() + label_bytes, ElementType::kUint8,
                                        bytes.view.size() / record, kPixels, bytes.owner),
                  {}};
  samples.inputs.row_stride = static_cast<ptrdiff_t>(record);
  for (size_t at = label_bytes - 1; at < bytes.view.size(); at += record)
    samples.targets.push_back(static_cast<unsigned char>(bytes.view[at]));
  return samples;
}

Samples parse_california(std::string_view text) {
  const MatrixView table = parse_delimited_points(as_text(text));
  std::array<double, 9> row{};
  if (table.columns != row.size())
    refuse("found {} columns, expected {}", table.columns, row.size());
  std::vector<double> features;
  std::vector<double> values;
  for (size_t index = 0; index < table.rows; ++index) {
    table.read<double>(index, 0, row);
    const auto [longitude, latitude, age, rooms, bedrooms, people, households, income, value] = row;
    if (households <= 0)
      refuse("row {}: found {} households, expected at least 1", index + 1, households);
    features.insert(features.end(), {income, age, rooms / households, bedrooms / households,
                                     people / households, people, latitude, longitude});
    values.push_back(value / 100'000);
  }
  return {MatrixView::owning(std::move(features), 8), std::move(values)};
}

}  // namespace phdim
