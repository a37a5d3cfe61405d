#include "phdim/report/latex.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <array>
#include <map>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

std::string latex_letter(char32_t letter) {
  static const std::map<char32_t, std::string> commands{{U'\\', "\\textbackslash{}"},
                                                        {U'^', "\\textasciicircum{}"},
                                                        {U'~', "\\textasciitilde{}"},
                                                        {U'<', "\\textless{}"},
                                                        {U'>', "\\textgreater{}"},
                                                        {U'|', "\\textbar{}"},
                                                        {U'`', "\\textasciigrave{}"},
                                                        {U'[', "{[}"},
                                                        {U'*', "{*}"},
                                                        {U'²', "$^2$"},
                                                        {U'±', "$\\pm$"},
                                                        {U'−', "$-$"},
                                                        {U'–', "--"},
                                                        {U'≈', "$\\approx$"},
                                                        {U'…', "\\dots{}"}};
  constexpr std::u32string_view kGreek = U"αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ";
  constexpr std::array kGreekNames{"alpha", "beta",  "gamma", "delta",  "epsilon", "zeta",   "eta",
                                   "theta", "iota",  "kappa", "lambda", "mu",      "nu",     "xi",
                                   "pi",    "rho",   "sigma", "tau",    "upsilon", "phi",    "chi",
                                   "psi",   "omega", "Gamma", "Delta",  "Theta",   "Lambda", "Xi",
                                   "Pi",    "Sigma", "Phi",   "Psi",    "Omega"};
  constexpr std::u32string_view kAccented = U"ÀÁÂÄÅÇÈÉÊËÍÎÏÑÓÔÖØÚÜßàáâãäåçèéêëíîïñóôõöøùúûü";
  if (commands.contains(letter)) return commands.at(letter);
  if (const size_t place = kGreek.find(letter); place != std::u32string_view::npos)
    return fmt::format("$\\{}$", kGreekNames.at(place));
  if (letter > 0x7f && kAccented.find(letter) == std::u32string_view::npos)
    return fmt::format("{{[}}U+{:04X}]", static_cast<uint32_t>(letter));
  std::string text =
      std::u32string_view(U"#$%&_{}").find(letter) == std::u32string_view::npos ? "" : "\\";
  utf8::append(letter, text);
  return text;
}

}  // namespace

std::string latex_text(std::string_view text) {
  std::string latex;
  for (const char32_t letter : utf8::utf8to32(printable(text, 2000))) latex += latex_letter(letter);
  return latex;
}

}  // namespace phdim
