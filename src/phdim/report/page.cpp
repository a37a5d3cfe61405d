#include "phdim/report/page.hpp"

#include <fmt/format.h>

#include <cctype>

#include "phdim/io/delimited.hpp"
#include "phdim/io/file.hpp"
#include "phdim/report/python_door.hpp"

namespace phdim {

namespace fs = std::filesystem;

Json Page::add(const Sheet& sheet) {
  const std::string stem = unique_stem(sheet.name);
  files_[stem + ".csv"] = to_csv(sheet.table());
  files_[stem + ".tex"] = sheet.latex();
  return sheet.json();
}

Json Page::add(Figure figure) {
  const std::string stem = unique_stem(figure.name);
  figure.data["stem"] = stem;
  figures_.push_back(std::move(figure.data));
  return {{"stem", stem}, {"description", figure.description}};
}

void Page::attach(std::string_view name, std::string_view extension, std::string contents) {
  files_[unique_stem(name) + std::string(extension)] = std::move(contents);
}

// Only letters, digits, - and _, so that no name means anything to a shell or to LaTeX.
std::string Page::unique_stem(std::string_view name) {
  std::string base;
  for (const unsigned char letter : name.substr(0, 80))
    base += letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_')
                ? static_cast<char>(std::tolower(letter))
                : '-';
  base.erase(base.find_last_not_of('-') + 1);
  std::string stem = base;
  for (int copy = 2; stems_.contains(stem); ++copy) stem = fmt::format("{}-{}", base, copy);
  stems_.insert(stem);
  return stem;
}

Json Page::json() const {
  Json all = values;
  all["version"] = PHDIM_VERSION;
  return {{"template", template_}, {"values", std::move(all)}, {"figures", figures_}};
}

Page::Saved Page::save(const ReportPlace& place, const Execution& execution) const {
  place.validate();
  const TemporaryFolder work;
  const fs::path drawn = work.path() / "figures";
  fs::create_directory(drawn);
  write_file(work.path() / "page.json", json_text(json()));
  const std::optional<std::string> problem = draw_in_python(work.path(), execution);

  NamedContents files = files_;
  for (const fs::path& file : fs::directory_iterator(drawn))
    files[file.filename()] = read_file(file).view;
  Saved saved{fs::exists(work.path() / "page.html")};
  saved.lines.push_back("Figures and tables: " + place.save_beside(files).string());
  if (saved.has_page) write_file(place.page, read_file(work.path() / "page.html").view);
  if (problem)
    saved.lines.push_back(
        fmt::format("The {} missing: {}", saved.has_page ? "figures are" : "report is", *problem));
  return saved;
}

}  // namespace phdim
