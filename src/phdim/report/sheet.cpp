#include "phdim/report/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "phdim/core/text.hpp"
#include "phdim/report/audit_words.hpp"
#include "phdim/report/latex.hpp"

namespace phdim {
namespace {

size_t width_of(std::string_view text) {
  return static_cast<size_t>(utf8::unchecked::distance(text.begin(), text.end()));
}

bool holds_numbers(const Sheet& sheet, size_t column) {
  return std::ranges::any_of(
      sheet.rows, [&](const std::vector<Cell>& row) { return !row[column].numbers.empty(); });
}

}  // namespace

Cell Cell::number(const Finding& finding) {
  const std::string text = finding.value ? fmt::format("{:.3f}", *finding.value) : "–";
  return {.text = text,
          .remark = remark_text(finding),
          .numbers = {{"", finding.value.value_or(kMissing)}}};
}

Cell Cell::with_interval(const Finding& finding) {
  Cell cell = number(finding);
  if (finding.low && finding.high)
    cell.detail = fmt::format("[{:.2f}, {:.2f}]", *finding.low, *finding.high);
  cell.numbers.insert(cell.numbers.end(), {{" low", finding.low.value_or(kMissing)},
                                           {" high", finding.high.value_or(kMissing)}});
  return cell;
}

Cell Cell::with_p_value(const Finding& finding) {
  Cell cell = number(finding);
  if (finding.p_value) cell.detail = p_value_text(*finding.p_value, finding.approximate);
  if (finding.significant()) cell.style = "significant";
  cell.numbers.emplace_back(" p", finding.p_value.value_or(kMissing));
  return cell;
}

std::string Sheet::text() const {
  std::vector<std::string> lines(rows.size() + 1);
  for (size_t column = 0; column < header.size(); ++column) {
    std::vector<std::string> cells{printable(header[column], 40)};
    for (const auto& row : rows)
      cells.push_back(printable(
          row[column].text + (row[column].detail.empty() ? "" : " " + row[column].detail), 60));
    const size_t width = width_of(std::ranges::max(cells, {}, width_of));
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string padding(width - width_of(cells[line]), ' ');
      lines[line] +=
          (holds_numbers(*this, column) ? padding + cells[line] : cells[line] + padding) + "  ";
    }
  }
  std::string text;
  for (const std::string& line : lines)
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return text;
}

Json Sheet::json() const {
  Json json{{"header", header}, {"numeric", Json::array()}, {"rows", Json::array()}};
  for (size_t column = 0; column < header.size(); ++column)
    json["numeric"].push_back(holds_numbers(*this, column));
  for (const auto& row : rows) {
    Json& cells = json["rows"].emplace_back(Json::array());
    for (const Cell& cell : row)
      cells.push_back({{"text", cell.text},
                       {"detail", cell.detail},
                       {"remark", cell.remark},
                       {"style", cell.style}});
  }
  return json;
}

std::string Sheet::latex() const {
  std::string columns;
  std::vector<std::string> titles;
  for (size_t column = 0; column < header.size(); ++column) {
    const bool is_prose =
        std::ranges::any_of(rows, [&](const auto& row) { return row[column].text.size() > 60; });
    const char* alignment = holds_numbers(*this, column) ? "r" : "l";
    columns += is_prose ? "p{0.5\\linewidth}" : alignment;
    titles.push_back(latex_text(header[column]));
  }
  std::string latex = fmt::format(
      "% Needs \\usepackage{{booktabs}}.\n\\begin{{tabular}}{{{}}}\n\\toprule\n{} "
      "\\\\\n\\midrule\n",
      columns, fmt::join(titles, " & "));
  for (const auto& row : rows) {
    std::vector<std::string> cells;
    for (const Cell& cell : row) {
      const std::string text = !cell.numbers.empty() && cell.text.starts_with('-')
                                   ? "$-$" + cell.text.substr(1)
                                   : latex_text(cell.text);
      cells.push_back(
          (cell.style == "significant" ? "\\textbf{" + text + "}" : text) +
          (cell.detail.empty() ? "" : " {\\scriptsize " + latex_text(cell.detail) + "}"));
    }
    latex += fmt::format("{} \\\\\n", fmt::join(cells, " & "));
  }
  return latex + "\\bottomrule\n\\end{tabular}\n";
}

Table Sheet::table() const {
  Table table;
  for (size_t column = 0; column < header.size(); ++column) {
    const size_t numbers = rows.empty() ? 0 : rows.front()[column].numbers.size();
    for (size_t part = 0; part < std::max<size_t>(numbers, 1); ++part) {
      Column& out = table.columns.emplace_back(
          Column{header[column] + (numbers > 0 ? rows.front()[column].numbers[part].first : "")});
      for (const auto& row : rows) {
        if (numbers > 0) {
          out.push_number(row[column].numbers[part].second);
        } else {
          out.push_text(row[column].text);
        }
      }
    }
  }
  return table;
}

std::string p_value_text(double p_value, bool approximate) {
  constexpr double kSmallestShown = 1e-4;
  if (p_value < 0.999 * kSmallestShown) return "p < 0.0001";
  return fmt::format("p {} {:.{}f}", approximate ? "≈" : "=", p_value, p_value < 0.001 ? 4 : 3);
}

std::string wrapped(std::string_view text, size_t width) {
  std::istringstream words{printable(text, 4000)};
  std::string lines;
  size_t used = 0;
  for (std::string word; words >> word;) {
    if (used + width_of(word) > width && used > 0) {
      lines += "\n  ";
      used = 2;
    } else if (used > 0) {
      lines += ' ';
    }
    lines += word;
    used += width_of(word) + 1;
  }
  return lines + "\n";
}

}  // namespace phdim
