#include "phdim/report/run_figures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "phdim/audit/statistics/correlation.hpp"

namespace phdim {
namespace {

// A factor's levels in at most six classes, which a reader can tell apart. Without one there is
// one.
class Classes {
 public:
  explicit Classes(const Factor* factor)
      : factor_(factor), levels_(factor != nullptr ? factor->labels.size() : 1) {}

  [[nodiscard]] size_t count() const { return std::min<size_t>(levels_, 6); }
  [[nodiscard]] size_t of(uint32_t run) const {
    return factor_ != nullptr ? factor_->codes[run] * count() / levels_ : 0;
  }

  [[nodiscard]] Json json(const Rows& rows) const {
    if (factor_ == nullptr) return nullptr;
    Json json{
        {"name", factor_->name}, {"ordered", factor_->is_ordered()}, {"codes", Json::array()}};
    for (size_t index = 0; index < count(); ++index) json["labels"].push_back(label(index));
    for (const uint32_t row : rows) json["codes"].push_back(of(row));
    return json;
  }

  [[nodiscard]] std::string label(size_t index) const {
    if (factor_ == nullptr) return "";
    const size_t first = divide_up(index * levels_, count());
    const size_t last = divide_up((index + 1) * levels_, count()) - 1;
    return first == last ? short_label(first) : short_label(first) + " to " + short_label(last);
  }

 private:
  [[nodiscard]] std::string short_label(size_t level) const {
    constexpr size_t kShortEnough = 6;
    if (!factor_->is_ordered() || factor_->labels[level].size() <= kShortEnough)
      return factor_->labels[level];
    return fmt::format("{:.{}g}", factor_->values[level], levels_ > count() ? 2 : 3);
  }

  const Factor* factor_;
  size_t levels_;
};

// The first of these that varies and is not `taken`, or else the first such hyperparameter.
const Factor* factor_to_show(const Runs& runs, std::vector<const Factor*> preferred,
                             const Factor* taken) {
  for (const Factor& factor : runs.hyper) preferred.push_back(&factor);
  const auto found = std::ranges::find_if(preferred, [&](const Factor* factor) {
    return factor != nullptr && factor->labels.size() > 1 &&
           (taken == nullptr || factor->name != taken->name);
  });
  return found == preferred.end() ? nullptr : *found;
}

const Factor* hyperparameter(const Runs& runs, std::optional<size_t> place) {
  return place ? &runs.hyper[*place] : nullptr;
}

Rows rows_of(const AuditGroup& group) {
  const Runs& runs = group.audit.runs;
  Rows rows = first_rows(runs.size());
  const Factor* by = hyperparameter(runs, runs.by);
  if (by != nullptr && !group.name.empty())
    std::erase_if(rows, [&](uint32_t row) { return by->group_name(by->codes[row]) != group.name; });
  return rows;
}

}  // namespace

MaybeFigure scatter_figure(const AuditGroup& group, const Series& measure) {
  constexpr size_t kMostPoints = 400;  // more only hide each other
  const Runs& runs = group.audit.runs;
  const Sample sample(runs, measure, rows_of(group));
  if (sample.size() == 0) return std::nullopt;
  const Factor* coloured =
      factor_to_show(runs, {runs.controls.empty() ? nullptr : &runs.controls.front()}, nullptr);
  const Factor* marked = factor_to_show(
      runs, {hyperparameter(runs, runs.by), hyperparameter(runs, runs.within)}, coloured);
  Rows shown = Random(0).permutation(sample.size());
  shown.resize(std::min(shown.size(), kMostPoints));
  const Rows rows = pick(sample.rows, shown);
  return Figure{"scatter-" + measure.name,
                measure.name + " against " + runs.gap.name,
                {{"kind", "scatter"},
                 {"measure", measure.name},
                 {"gap", runs.gap.name},
                 {"x", pick(sample.measure, shown)},
                 {"y", pick(sample.gap, shown)},
                 {"runs", sample.size()},
                 {"colours", Classes(coloured).json(rows)},
                 {"markers", Classes(marked).json(rows)}}};
}

MaybeFigure sweep_figure(const Runs& runs, const Series& series) {
  const Factor* sweep = hyperparameter(runs, runs.sweep);
  const Sample sample(runs, series, first_rows(runs.size()));
  if (sweep == nullptr || sample.size() == 0) return std::nullopt;
  const bool is_numeric = sweep->is_ordered() && !sweep->has_blank;
  const Classes classes(hyperparameter(runs, runs.by));
  Json lines = Json::array();
  for (size_t index = 0; index < classes.count(); ++index) {
    Rows rows = sample.rows;
    std::erase_if(rows, [&](uint32_t run) { return classes.of(run) != index; });
    if (rows.empty()) continue;
    Json& line = lines.emplace_back(Json{{"label", classes.label(index)}});
    for (const Rows& level : Partition::by(sweep->codes, rows).parts) {
      const uint32_t code = sweep->codes[rows[level.front()]];
      const auto [mean, deviation] = mean_and_deviation(pick(series.values, pick(rows, level)));
      line["x"].push_back(is_numeric ? sweep->values[code] : code);
      line["means"].push_back(mean);
      line["deviations"].push_back(level.size() > 1 ? deviation : 0);
    }
  }
  return Figure{"sweep-" + series.name,
                "The mean of " + series.name + " against " + sweep->name,
                {{"kind", "sweep"},
                 {"measure", series.name},
                 {"sweep", sweep->name},
                 {"lines", lines},
                 {"by", runs.by ? runs.hyper[*runs.by].name : ""},
                 {"ticks", is_numeric ? Json() : Json(sweep->labels)}}};
}

}  // namespace phdim
