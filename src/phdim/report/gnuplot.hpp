#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phdim {

struct Figure {
  std::string name;         // of its files
  std::string description;  // for readers who cannot see it
  std::string commands;     // gnuplot's, after the terminal is set
  int width = 480;          // pixels
  int height = 320;
};

inline constexpr std::string_view kBlue = "#0072b2";
inline constexpr std::string_view kVermilion = "#d55e00";

// Users' text as a gnuplot string. Between single quotes gnuplot expands and runs nothing.
std::string gnuplot_string(std::string_view text, size_t width = 44);

// Defines an array. Gnuplot allows no data blocks inside the loop over the two forms.
std::string gnuplot_array(std::string_view name, const std::vector<double>& values);

// A script that draws the figure to `stem`.svg and `stem`.pdf.
std::string gnuplot_script(const Figure& figure, std::string_view stem);

}  // namespace phdim
