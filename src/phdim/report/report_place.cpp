#include "phdim/report/report_place.hpp"

#include "phdim/core/error.hpp"

namespace phdim {

namespace fs = std::filesystem;

void ReportPlace::validate() const {
  if (is_among(page, inputs)) refuse("the report {} would overwrite the input", page.string());
  if (fs::is_directory(page))
    refuse("the report {}: found a folder, expected a file name", page.string());
}

fs::path ReportPlace::save_beside(const NamedContents& files) const {
  const std::string named = page.stem().string() + "-figures";
  const bool is_plain = page.stem() == "report";
  for (int copy = is_plain ? 0 : 1;; ++copy) {
    std::string name = copy == 0 ? "figures" : named;
    if (copy > 1) name += fmt::format("-{}", copy);
    fs::path folder = page.parent_path() / name;
    const OwnFiles own(folder, inputs);
    const bool vouched_for = in_study_folder && copy == 0 && !own.has_list();
    if (!vouched_for && !own.has_room_for(files)) continue;
    own.replace_with(files);
    return folder;
  }
}

}  // namespace phdim
