#include "phdim/io/points_file.hpp"

#include "phdim/core/error.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/npy.hpp"

namespace phdim {

MatrixView read_points(const std::filesystem::path& path, std::vector<std::string>* names) {
  const Bytes bytes = read_file(path);
  return at_place(path.string(), [&] {
    if (bytes.view.starts_with("PK\x03\x04"))
      refuse("found a zip archive (.npz, .pt or .xlsx), expected .npy or text; use numpy.save");
    if (looks_like_npy(bytes.view) || path.extension() == ".npy") return parse_npy(bytes).matrix;
    return parse_delimited_points(as_text(bytes.view), names);
  });
}

}  // namespace phdim
