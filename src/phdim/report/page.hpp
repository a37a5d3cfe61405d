#pragma once

#include <filesystem>
#include <set>

#include "phdim/core/execution.hpp"
#include "phdim/report/gnuplot.hpp"
#include "phdim/report/report_place.hpp"
#include "phdim/report/sheet.hpp"

namespace phdim {

// One self-contained HTML file. Its tables and figures are also saved one by one: in figures/
// beside report.html, and in NAME-figures/ beside NAME.html.
class Page {
 public:
  explicit Page(std::string title) : title_(std::move(title)) {}

  // Each takes plain text.
  void section(std::string_view heading, std::string_view how_to_read);
  void subheading(std::string_view heading);
  void paragraph(std::string_view text);
  void alert(std::string_view text);
  void list(const std::vector<std::string>& items);
  void sheet(const Sheet& sheet);
  // Those after the first `shown` are folded away under `more`.
  void figures(std::vector<Figure> figures, size_t shown = 6,
               std::string_view more = "The other measures");
  // A file for the folder alone.
  void attach(std::string_view name, std::string_view extension, std::string contents);

  // Returns lines for the user: where the figures went, and what to install if there are none.
  [[nodiscard]] std::vector<std::string> save(const ReportPlace& place,
                                              const Execution& execution) const;

 private:
  std::string unique_stem(std::string_view name);
  void draw(const std::filesystem::path& folder, const Execution& execution) const;

  std::string title_;
  std::vector<std::string> pieces_{""};  // of HTML; figure i stands between pieces i and i + 1
  std::vector<Figure> figures_;
  std::vector<std::pair<std::string, std::string>> files_;
  std::set<std::string> stems_;
};

}  // namespace phdim
