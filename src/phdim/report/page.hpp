#pragma once

#include <set>

#include "phdim/core/execution.hpp"
#include "phdim/report/report_place.hpp"
#include "phdim/report/sheet.hpp"

namespace phdim {

// What python/phdim/_report draws. `data` has the figure's `kind` and all of its numbers.
struct Figure {
  std::string name;         // of its files
  std::string description;  // for readers who cannot see it
  Json data;
};

// One self-contained HTML file, from a template of python/phdim/_report and the values for it. Its
// tables and figures are also saved one by one.
class Page {
 public:
  explicit Page(std::string template_name) : template_(std::move(template_name)) {}

  Json values = Json::object();

  // Each returns what stands for the table or the figure among the values.
  Json add(const Sheet& sheet);
  Json add(Figure figure);
  // A file for the folder alone.
  void attach(std::string_view name, std::string_view extension, std::string contents);

  // The template's name, the values and the figures.
  [[nodiscard]] Json json() const;

  struct Saved {
    bool has_page = false;
    std::vector<std::string> lines;  // where the files went, and what to install if any is missing
  };
  [[nodiscard]] Saved save(const ReportPlace& place, const Execution& execution) const;

 private:
  std::string unique_stem(std::string_view name);

  std::string template_;
  Json figures_ = Json::array();
  NamedContents files_;
  std::set<std::string> stems_;
};

}  // namespace phdim
