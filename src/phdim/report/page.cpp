#include "phdim/report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "phdim/core/text.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/file.hpp"
#include "phdim/io/process.hpp"
#include "phdim/report/html.hpp"

namespace phdim {

namespace fs = std::filesystem;

void Page::section(std::string_view heading, std::string_view how_to_read) {
  pieces_.back() += fmt::format("<h2>{}</h2>\n", escaped(heading));
  paragraph(how_to_read);
}

void Page::subheading(std::string_view heading) {
  if (!heading.empty()) pieces_.back() += fmt::format("<h3>{}</h3>\n", escaped(heading));
}

void Page::paragraph(std::string_view text) {
  pieces_.back() += fmt::format("<p>{}</p>\n", escaped(text));
}

void Page::alert(std::string_view text) {
  pieces_.back() += fmt::format("<p class=\"alert\">{}</p>\n", escaped(text));
}

void Page::list(const std::vector<std::string>& items) {
  pieces_.back() += "<ul>\n";
  for (const std::string& item : items)
    pieces_.back() += fmt::format("<li>{}</li>\n", escaped(item));
  pieces_.back() += "</ul>\n";
}

void Page::sheet(const Sheet& sheet) {
  pieces_.back() += sheet.html();
  const std::string stem = unique_stem(sheet.name);
  files_.emplace_back(stem + ".csv", to_csv(sheet.table()));
  files_.emplace_back(stem + ".tex", sheet.latex());
}

void Page::attach(std::string_view name, std::string_view extension, std::string contents) {
  files_.emplace_back(unique_stem(name) + std::string(extension), std::move(contents));
}

void Page::figures(std::vector<Figure> figures, size_t shown, std::string_view more) {
  pieces_.back() += "<div class=\"figures\">\n";
  for (size_t index = 0; index < figures.size(); ++index) {
    if (index == shown)
      pieces_.back() +=
          fmt::format("</div><details><summary>{} ({})</summary><div class=\"figures\">\n",
                      escaped(more), figures.size() - shown);
    figures[index].name = unique_stem(figures[index].name);
    figures_.push_back(std::move(figures[index]));
    pieces_.emplace_back();
  }
  pieces_.back() += figures.size() > shown ? "</div></details>\n" : "</div>\n";
}

// Only letters, digits, - and _, so that no name means anything to a shell or to gnuplot.
std::string Page::unique_stem(std::string_view name) {
  std::string base(name.substr(0, 80));
  for (char& letter : base)
    letter = letter > 0 && (std::isalnum(letter) != 0 || letter == '_')
                 ? static_cast<char>(std::tolower(letter))
                 : '-';
  base.erase(base.find_last_not_of('-') + 1);
  std::string stem = base;
  for (int copy = 2; !stems_.insert(stem).second; ++copy) stem = fmt::format("{}-{}", base, copy);
  return stem;
}

void Page::draw(const fs::path& folder, const Execution& execution) const {
  // Starting gnuplot costs more than drawing a figure, so each start draws several.
  const size_t share =
      std::clamp<size_t>(divide_up(figures_.size(), execution.thread_count()), 1, 16);
  parallel_for(divide_up(figures_.size(), share), execution, "drawing", [&](size_t piece) {
    Command command{{"gnuplot", "--default-settings"}, {}, folder};
    for (const Figure& figure : std::span(figures_).subspan(
             piece * share, std::min(share, figures_.size() - piece * share))) {
      write_file(folder / command.arguments.emplace_back(figure.name + ".gp"),
                 gnuplot_script(figure, figure.name));
    }
    const Captured gnuplot = run_and_capture(command);
    if (!gnuplot.exit.succeeded())
      throw std::runtime_error(fmt::format("gnuplot {}: {}", gnuplot.exit.describe(),
                                           printable(trim(gnuplot.output), 400)));
  });
}

std::vector<std::string> Page::save(const ReportPlace& place, const Execution& execution) const {
  place.validate();
  const TemporaryFolder drawn;
  const fs::path& folder = drawn.path();
  std::optional<std::string> problem;
  try {
    if (!find_program("gnuplot"))
      throw std::runtime_error(
          "install gnuplot (apt install gnuplot-nox, or conda install gnuplot) and run this again");
    draw(folder, execution);
  } catch (const std::runtime_error& error) {
    problem = fmt::format("The figures are missing: {}.", error.what());
  }
  std::string body = problem ? fmt::format("<p class=\"alert\">{}</p>\n", escaped(*problem)) : "";
  for (size_t index = 0; index < figures_.size(); ++index) {
    body += pieces_[index];
    if (!problem)
      body += embedded_image(read_file(folder / (figures_[index].name + ".svg")).view,
                             figures_[index].description);
  }
  NamedContents files(files_.begin(), files_.end());
  for (const fs::path& file : fs::directory_iterator(folder))
    files[file.filename()] = read_file(file).view;
  std::vector<std::string> lines{"Figures and tables: " + place.save_beside(files).string()};
  if (problem) lines.push_back(*problem);
  write_file(place.page, html_page(title_, body + pieces_.back()));
  return lines;
}

}  // namespace phdim
