#include "phdim/report/sheet.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "phdim/core/text.hpp"
#include "phdim/report/html.hpp"

namespace phdim {
namespace {

size_t width_of(std::string_view text) {
  return static_cast<size_t>(utf8::unchecked::distance(text.begin(), text.end()));
}

std::string latex_text(std::string_view text) {
  static const std::map<char32_t, std::string_view> commands{{U'\\', "\\textbackslash{}"},
                                                             {U'^', "\\textasciicircum{}"},
                                                             {U'~', "\\textasciitilde{}"},
                                                             {U'<', "\\textless{}"},
                                                             {U'>', "\\textgreater{}"},
                                                             {U'|', "\\textbar{}"},
                                                             {U'`', "\\textasciigrave{}"},
                                                             {U'[', "{[}"},
                                                             {U'*', "{*}"},
                                                             {U'ρ', "$\\rho$"},
                                                             {U'τ', "$\\tau$"},
                                                             {U'Ψ', "$\\Psi$"},
                                                             {U'²', "$^2$"},
                                                             {U'±', "$\\pm$"},
                                                             {U'−', "$-$"},
                                                             {U'–', "--"},
                                                             {U'≈', "$\\approx$"},
                                                             {U'α', "$\\alpha$"}};
  std::string latex;
  for (const char32_t letter : utf8::utf8to32(printable(text, 2000))) {
    if (std::u32string_view(U"#$%&_{}").find(letter) != std::u32string_view::npos) latex += '\\';
    commands.contains(letter) ? void(latex += commands.at(letter)) : utf8::append(letter, latex);
  }
  return latex;
}

bool holds_numbers(const Sheet& sheet, size_t column) {
  return std::ranges::any_of(
      sheet.rows, [&](const std::vector<Cell>& row) { return !row[column].numbers.empty(); });
}

}  // namespace

Cell Cell::number(const Finding& finding) {
  const std::string text =
      finding.value ? fmt::format("{}{:.3f}", finding.approximate ? "≈" : "", *finding.value) : "–";
  return {
      .text = text, .remark = finding.note, .numbers = {{"", finding.value.value_or(kMissing)}}};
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
  if (finding.p_value) cell.detail = "p = " + p_value_text(*finding.p_value);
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

std::string Sheet::html() const {
  std::string html = "<div class=\"sheet\"><table>\n<thead><tr>";
  std::vector<std::string_view> kinds;
  for (size_t column = 0; column < header.size(); ++column) {
    html += fmt::format("<th class=\"{}\">{}</th>",
                        kinds.emplace_back(holds_numbers(*this, column) ? "number" : "words"),
                        escaped(header[column]));
  }
  html += "</tr></thead>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (size_t column = 0; column < row.size(); ++column) {
      const Cell& cell = row[column];
      html +=
          fmt::format(R"(<td class="{}"{}><span class="{}">{}</span>{}</td>)", kinds[column],
                      cell.remark.empty() ? "" : " title=\"" + escaped(cell.remark) + "\"",
                      cell.style, escaped(cell.text),
                      cell.detail.empty() ? "" : " <small>" + escaped(cell.detail) + "</small>");
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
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
  std::string latex = fmt::format("\\begin{{tabular}}{{{}}}\n\\hline\n{} \\\\\n\\hline\n", columns,
                                  fmt::join(titles, " & "));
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
  return latex + "\\hline\n\\end{tabular}\n";
}

Table Sheet::table() const {
  Table table;
  for (size_t column = 0; column < header.size(); ++column) {
    const size_t numbers = rows.empty() ? 0 : rows.front()[column].numbers.size();
    for (size_t part = 0; part < std::max<size_t>(numbers, 1); ++part) {
      Column& out = table.columns.emplace_back(
          Column{header[column] + (numbers > 0 ? rows.front()[column].numbers[part].first : "")});
      for (const auto& row : rows)
        numbers > 0 ? out.push_number(row[column].numbers[part].second)
                    : out.push_text(row[column].text);
    }
  }
  return table;
}

std::string p_value_text(double p_value) {
  return fmt::format("{:.{}f}", p_value,
                     std::max(3, 1 + static_cast<int>(-std::log10(p_value * 1.001))));
}

std::string wrapped(std::string_view text, size_t width) {
  std::istringstream words{printable(text, 4000)};
  std::string lines;
  size_t used = 0;
  for (std::string word; words >> word; used += width_of(word) + 1, lines += word) {
    if (used + width_of(word) > width && used > 0) {
      lines += "\n  ";
      used = 2;
    } else if (used > 0) {
      lines += ' ';
    }
  }
  return lines + "\n";
}

}  // namespace phdim
