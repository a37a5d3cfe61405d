#include "phdim/report/audit_figures.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "phdim/audit/correlation.hpp"
#include "phdim/audit/sample.hpp"
#include "phdim/report/sheet.hpp"

namespace phdim {
namespace {

constexpr size_t kClasses = 6;
constexpr size_t kMostPoints = 1000;
// Viridis for what has an order, and Okabe and Ito's colours for what has none. Colour-blind
// readers can tell either apart.
constexpr std::array<unsigned, kClasses> kViridis{0x440154, 0x414487, 0x2a788e,
                                                  0x22a884, 0x7ad151, 0xe3c800};
constexpr std::array<unsigned, kClasses> kOkabeIto{0x0072b2, 0xd55e00, 0x009e73,
                                                   0xcc79a7, 0xe69f00, 0x56b4e9};
constexpr std::array<int, kClasses> kMarkers{7, 9, 5, 13, 11, 2};

// A factor's levels in at most six classes. Without a factor there is one class.
class Classes {
 public:
  explicit Classes(const Factor* factor)
      : factor_(factor), levels_(factor != nullptr ? factor->labels.size() : 1) {}

  [[nodiscard]] size_t count() const { return std::min(levels_, kClasses); }
  [[nodiscard]] size_t of(uint32_t run) const {
    return factor_ != nullptr ? factor_->codes[run] * count() / levels_ : 0;
  }
  [[nodiscard]] unsigned colour(size_t index) const {
    return count() < 2 || factor_->values.empty()
               ? kOkabeIto.at(index)
               : kViridis.at(index * (count() < 5 ? 4 : 5) / (count() - 1));
  }

  [[nodiscard]] std::string label(size_t index) const {
    if (factor_ == nullptr) return "";
    const auto name = [&](size_t level) {
      return factor_->values.empty() || factor_->labels[level].size() < 7
                 ? factor_->labels[level]
                 : fmt::format("{:.{}g}", factor_->values[level], levels_ > kClasses ? 2 : 3);
    };
    const size_t first = divide_up(index * levels_, count());
    const size_t last = divide_up((index + 1) * levels_, count()) - 1;
    return first == last ? name(first) : name(first) + " to " + name(last);
  }

  // Entries for the key, to follow a plot.
  [[nodiscard]] std::string key(const std::function<std::string(size_t)>& style) const {
    if (count() < 2) return "";
    std::string entries =
        fmt::format(", keyentry with points ps 0 title {}", gnuplot_string(factor_->name, 16));
    for (size_t index = 0; index < count(); ++index)
      entries += fmt::format(", keyentry with points ps 0.7 {} title {}", style(index),
                             gnuplot_string(label(index), 20));
    return entries;
  }

 private:
  const Factor* factor_;
  size_t levels_;
};

// Sets an axis's label, and a range with a margin. Positive values that span a factor of 200 get a
// log scale.
std::string axis(char name, std::string_view label, const std::vector<double>& values) {
  const auto [low, high] =
      values.empty() ? std::ranges::minmax_result<double>{0, 1} : std::ranges::minmax(values);
  const std::string title =
      fmt::format("set {0}label {1}\nset format {0} '%g'\n", name, gnuplot_string(label));
  if (low > 0 && high > 200 * low)
    return title + fmt::format("set logscale {0}\nset {0}range [{1:e}:{2:e}]\n", name, low / 1.5,
                               high * 1.5);
  const double margin =
      std::max({0.05 * (high - low), 1e-5 * std::abs(high), low == high ? 0.1 : 0});
  // About five ticks, at 1, 2 or 5 times a power of ten.
  const double rough = (high - low + 2 * margin) / 3;
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step =
      power * std::max({1.0, rough >= 2 * power ? 2.0 : 0, rough >= 5 * power ? 5.0 : 0});
  return title + fmt::format("set {0}range [{1:.12e}:{2:.12e}]\nset {0}tics {3:e}\n", name,
                             low - margin, high + margin, step);
}

std::string null_panel(const NullPanel& panel) {
  const Finding& test = *panel.test;
  const double width =
      (test.null.high - test.null.low) / static_cast<double>(test.null.counts.size());
  std::vector<double> x;
  std::vector<double> y{0};
  for (size_t edge = 0; edge <= test.null.counts.size(); ++edge) {
    x.insert(x.end(), 2, test.null.low + width * static_cast<double>(edge));
    if (edge < test.null.counts.size())
      y.insert(y.end(), 2, static_cast<double>(test.null.counts[edge]));
  }
  y.push_back(0);
  const double observed = test.value.value_or(0);
  return axis('x',
              fmt::format("observed {:.3f}, p = {}", observed,
                          p_value_text(test.p_value.value_or(1))),
              {test.null.low, test.null.high, observed}) +
         gnuplot_array("X", x) + gnuplot_array("Y", y) +
         fmt::format(
             "set title {0} offset 0,-0.6\nset arrow 1 from {1:e}, graph 0 to {1:e}, graph 1 "
             "nohead lw 2 lc '{2}' front\n"
             "plot X using (X[$1]):(Y[$1]) with filledcurves y=0 lc '#b4c4d0' notitle\n",
             gnuplot_string(panel.title, 50), observed, kVermilion);
}

}  // namespace

Figure scatter_figure(const Runs& runs, const Series& measure) {
  const auto factor = [&](std::optional<size_t> place) {
    return place && runs.hyper[*place].labels.size() > 1 ? &runs.hyper[*place] : nullptr;
  };
  const Factor* control = runs.controls.empty() ? nullptr : factor(runs.controls.front());
  const Factor* marked = factor(runs.by) != nullptr ? factor(runs.by) : factor(runs.within);
  const Classes colours(control != nullptr ? control : marked);
  const Classes markers(marked);
  const Sample sample(runs, measure, first_rows(runs.size()));
  Rows shown = Random(0).permutation(sample.size());  // so that no class lies on top of the others
  shown.resize(std::min(shown.size(), kMostPoints));
  std::vector<double> colour;
  std::vector<double> marker;
  for (const uint32_t run : pick(sample.rows, shown)) {
    colour.push_back(colours.colour(colours.of(run)));
    marker.push_back(kMarkers.at(markers.of(run)));
  }
  std::string commands = axis('x', measure.name, sample.measure) +
                         axis('y', runs.gap.name, sample.gap) +
                         gnuplot_array("X", pick(sample.measure, shown)) +
                         gnuplot_array("Y", pick(sample.gap, shown)) + gnuplot_array("M", marker) +
                         gnuplot_array("C", colour);
  if (shown.size() < sample.size())
    commands += fmt::format("set title 'a random {} of {} runs'\n", shown.size(), sample.size());
  commands += fmt::format(
      "plot X using (X[$1]):(Y[$1]):(M[$1]):(C[$1]) with points pt variable ps {} lc rgb variable "
      "notitle",
      shown.size() > 200 ? 0.45 : 0.7);
  if (control != nullptr)
    commands += colours.key(
        [&](size_t index) { return fmt::format("pt 7 lc '#{:06x}'", colours.colour(index)); });
  commands += markers.key([&](size_t index) {
    return fmt::format("pt {} lc '#{:06x}'", kMarkers.at(index),
                       control != nullptr ? 0x555555 : colours.colour(index));
  });
  // Tall enough for the longest key, which would else wrap and squeeze the plot.
  return {"scatter-" + measure.name, measure.name + " against " + runs.gap.name, commands + "\n",
          480, 336};
}

Figure sweep_figure(const Runs& runs, const Series& series) {
  const Factor& sweep = runs.hyper.at(runs.sweep.value_or(0));
  const Classes lines(runs.by ? &runs.hyper[*runs.by] : nullptr);
  const Sample sample(runs, series, first_rows(runs.size()));
  std::string commands;
  std::vector<std::string> plots;
  std::vector<double> all_x;
  std::vector<double> all_y;
  for (size_t line = 0; line < lines.count(); ++line) {
    Rows rows = sample.rows;
    std::erase_if(rows, [&](uint32_t run) { return lines.of(run) != line; });
    std::vector<double> x;
    std::vector<double> means;
    std::vector<double> deviations;
    for (const Rows& level : Partition::by(sweep.codes, rows).parts) {
      const uint32_t code = sweep.codes[rows[level.front()]];
      const auto [mean, deviation] = mean_and_deviation(pick(series.values, pick(rows, level)));
      all_x.push_back(x.emplace_back(sweep.values.empty() ? code : sweep.values[code]));
      means.push_back(mean);
      deviations.push_back(level.size() > 1 ? deviation : 0);
      all_y.insert(all_y.end(), {mean - deviations.back(), mean + deviations.back()});
    }
    if (x.empty()) continue;
    commands += gnuplot_array(fmt::format("X{}", line), x) +
                gnuplot_array(fmt::format("Y{}", line), means) +
                gnuplot_array(fmt::format("S{}", line), deviations);
    plots.push_back(fmt::format(
        "X{0} using (X{0}[$1]):(Y{0}[$1]-S{0}[$1]):(Y{0}[$1]+S{0}[$1]) with filledcurves fs "
        "transparent solid 0.2 noborder lc '#{1:06x}' notitle, "
        "X{0} using (X{0}[$1]):(Y{0}[$1]) with linespoints lw 1.5 pt {2} ps 0.6 lc '#{1:06x}' "
        "title {3}",
        line, lines.colour(line), kMarkers.at(line), gnuplot_string(lines.label(line), 20)));
  }
  commands +=
      axis('x', sweep.name, all_x) + axis('y', series.name, all_y) + (runs.by ? "" : "unset key\n");
  for (size_t level = 0; sweep.values.empty() && level < sweep.labels.size(); ++level) {
    commands += fmt::format("set format x ' '\nset label {} at {}, graph 0 center offset 0,-0.9\n",
                            gnuplot_string(sweep.labels[level], 12), level);
  }
  return {"sweep-" + series.name, "The mean of " + series.name + " against " + sweep.name,
          fmt::format("{}plot {}\n", commands, fmt::join(plots, ", ")), 480, 280};
}

Figure null_figure(const std::string& name, const std::vector<NullPanel>& panels) {
  const auto rows = static_cast<int>(divide_up(panels.size(), 3));
  std::string commands = fmt::format(
      "set multiplot layout {},3 title {} font 'Helvetica,14'\nset border 1\nunset ytics\nset "
      "yrange [0:*]\n",
      rows, gnuplot_string(name, 100));
  for (const NullPanel& panel : panels) commands += null_panel(panel);
  return {"null-" + name, "Null distributions for " + name, commands + "unset multiplot\n", 960,
          30 + 165 * rows};
}

Figure hypotheses_figure() {
  std::string commands =
      "unset border\nunset tics\nunset key\nset margins 0,0,0,0\nset style arrow 1 head filled "
      "size 0.2,22 fixed lw 1.5 lc '#333333'\n";
  for (const auto& [x, title] : {std::pair{3, "H0: the hyperparameters explain both"},
                                 std::pair{9, "H1: a direct link remains"}}) {
    commands += fmt::format("set label '{}' at {},3.6 center font 'Helvetica,14'\n", title, x);
    for (const auto& [label, dx, y] :
         {std::tuple{"hyperparameters", 0.0, 2.6}, std::tuple{"measure", -1.6, 0.6},
          std::tuple{"gap", 1.6, 0.6}}) {
      commands += fmt::format(
          "set object rectangle center {0:.1f},{1} size 2,0.7 fc '#eef3f7' fs solid border lc "
          "'#333333'\nset label '{2}' at {0:.1f},{1} center front\n",
          x + dx, y, label);
      if (dx != 0)
        commands +=
            fmt::format("set arrow from {:.1f},2.25 to {:.1f},1.0 as 1\n", x + dx / 4, x + dx);
    }
  }
  commands += fmt::format(
      "set arrow from 8.4,0.6 to 9.6,0.6 nohead lw 4 lc '{}'\nplot [0:12][0:4] -1\n", kVermilion);
  return {
      "hypotheses",
      "H0: the hyperparameters explain both the measure and the gap. H1: a direct link remains.",
      commands, 760, 200};
}

}  // namespace phdim
