#include "phdim/report/html.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace phdim {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h1 { font-size: 1.6rem; margin-bottom: .2rem }
h2 { font-size: 1.2rem; margin: 2.4rem 0 .3rem; break-after: avoid }
h3 { font-size: 1rem; margin: 1.4rem 0 .2rem; break-after: avoid }
p { margin: .3rem 0 .7rem; color: #444 }
.alert { border-left: 4px solid #d55e00; background: #fdf1e7; color: #1c1c1c; padding: .5rem .8rem }
.sheet { overflow-x: auto; margin-bottom: .8rem }
table { border-collapse: collapse; border-block: 1.5px solid #1c1c1c; min-width: 50% }
th { border-bottom: 1px solid #1c1c1c; font-weight: 600; vertical-align: bottom }
td { vertical-align: top }
th, td { padding: .25rem .65rem; text-align: left }
tr { break-inside: avoid }
tr:nth-child(even) td { background: #f5f5f5 }
.number { text-align: right; font-variant-numeric: tabular-nums }
td.number { white-space: nowrap }
small { display: block; color: #595959; font-size: .78rem; line-height: 1.2 }
.significant { font-weight: 700 }
.predictive, .confounded, .uncorrelated, .inconclusive { padding: .05rem .5rem; border-radius: .3rem;
  font-weight: 600; white-space: nowrap; print-color-adjust: exact }
.predictive { background: #0072b2; color: #fff }
.confounded { background: #e69f00 }
.uncorrelated { background: #d0d0d0 }
.inconclusive { box-shadow: inset 0 0 0 1px #777 }
.figures { display: flex; flex-wrap: wrap; gap: .6rem 1rem }
img { max-width: 100%; break-inside: avoid }
summary { cursor: pointer; color: #0072b2; margin: .5rem 0 }
footer { margin-top: 3rem; color: #595959; font-size: .85rem }
)";

}  // namespace

std::string escaped(std::string_view text) {
  std::string html = utf8::replace_invalid(text);
  for (const auto& [letter, entity] :
       {std::pair{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}})
    boost::replace_all(html, letter, entity);
  return html;
}

std::string embedded_image(std::string_view svg, std::string_view description) {
  using Base64 = boost::archive::iterators::base64_from_binary<
      boost::archive::iterators::transform_width<const char*, 6, 8>>;
  return fmt::format("<img alt=\"{}\" src=\"data:image/svg+xml;base64,{}{}\">\n",
                     escaped(description),
                     std::string(Base64(svg.data()), Base64(svg.data() + svg.size())),
                     std::string((3 - svg.size() % 3) % 3, '='));
}

std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}<footer>Made by phdim {3}.</footer>
</html>
)",
                     escaped(title), kStyle, body, PHDIM_VERSION);
}

}  // namespace phdim
