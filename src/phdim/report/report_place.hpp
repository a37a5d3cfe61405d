#pragma once

#include <filesystem>
#include <vector>

#include "phdim/io/own_files.hpp"

namespace phdim {

// Where a report goes: the page that the user named, and a folder beside it for each figure and
// table. That is figures/ for report.html, and NAME-figures/ for NAME.html.
struct ReportPlace {
  std::filesystem::path page;
  std::vector<std::filesystem::path> inputs;  // what the report is about, and must not replace
  // The first release kept no list of its files, but a study's marker vouches for its figures/.
  bool in_study_folder = false;

  // Refuses a page that is an input or a folder.
  void validate() const;
  // Returns the folder that took the files. If the usual one has a file of the user's under one of
  // their names, that is the first of NAME-figures, NAME-figures-2 and so on that has none.
  [[nodiscard]] std::filesystem::path save_beside(const NamedContents& files) const;
};

}  // namespace phdim
