#include "phdim/report/gnuplot.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

#include "phdim/core/text.hpp"

namespace phdim {

std::string gnuplot_string(std::string_view text, size_t width) {
  // Gnuplot's scanner misreads some runs of doubled quotes, so each quote is a string of its own.
  return "''.'" + boost::replace_all_copy(printable(text, width), "'", R"('."'".')") + "'";
}

std::string gnuplot_array(std::string_view name, const std::vector<double>& values) {
  return fmt::format("array {}[{}] = [{:.9e}]\n", name, values.size(), fmt::join(values, ","));
}

std::string gnuplot_script(const Figure& figure, std::string_view stem) {
  return fmt::format(R"(reset session
set encoding utf8
do for [form in "svg pdf"] {{
if (form eq "svg") {{ set terminal svg size {1},{2} noenhanced font "Helvetica,12" background "white" }} else {{ set terminal pdfcairo size {3:.2f}in,{4:.2f}in noenhanced font "Helvetica,12" fontscale 0.5 }}
set output "{0}.".form
reset
set border 3 lc "#333333"
set tics nomirror out scale 0.5
set key outside right top Left reverse samplen 0.6
{5}unset output
}}
)",
                     stem, figure.width, figure.height, figure.width / 96.0, figure.height / 96.0,
                     figure.commands);
}

}  // namespace phdim
