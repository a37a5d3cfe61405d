#include "phdim/report/audit_group.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "phdim/core/text.hpp"
#include "phdim/report/audit_words.hpp"

namespace phdim {
namespace {

std::string first_names(std::vector<std::string> names, size_t most) {
  if (names.size() > most + 1) {
    names[most] = fmt::format("{} more", names.size() - most);
    names.resize(most + 1);
  }
  return list_text(names);
}

Cell verdict_cell(const Verdict& verdict) {
  const std::string word(name_of(verdict.verdict));
  return {.text = word, .style = word};
}

}  // namespace

AuditGroup::AuditGroup(const Audit& whole, std::string group)
    : audit(whole), name(std::move(group)), contestants(audit.runs.contestants()) {
  for (const Verdict& verdict : audit.verdicts) {
    if (verdict.group == name) verdicts_[verdict.measure] = &verdict;
  }
  std::ranges::stable_sort(contestants, std::greater(), [&](const Series* measure) {
    const std::optional<double> tau = find(*measure, "configuration_kendall").value;
    return tau ? std::abs(*tau) : -1;
  });
  std::ranges::copy_if(contestants, std::back_inserter(measures),
                       [&](const Series* measure) { return verdict(*measure) != nullptr; });
}

const Finding& AuditGroup::find(const Series& measure, const std::string& statistic,
                                const std::string& inner) const {
  return audit.find(measure.name, statistic, subgroup(name, inner));
}

const Verdict* AuditGroup::verdict(const Series& measure) const {
  return verdicts_.contains(measure.name) ? verdicts_.at(measure.name) : nullptr;
}

const std::string& AuditGroup::rival() const {
  return find(*measures.front(), "kendall_difference").against;
}

Sheet AuditGroup::sheet(const std::string& title, const std::vector<SheetColumn>& columns) const {
  Sheet sheet{title + "-" + name, {"measure"}};
  for (const Series* measure : measures) sheet.rows.push_back({{measure->name}});
  for (const SheetColumn& column : columns) {
    const auto has_value = [&](const Series* measure) {
      return find(*measure, column.statistic, column.group).value.has_value();
    };
    if (std::ranges::none_of(measures, has_value)) continue;
    sheet.header.push_back(column.title);
    for (size_t row = 0; row < measures.size(); ++row)
      sheet.rows[row].push_back(column.show(find(*measures[row], column.statistic, column.group)));
  }
  return sheet;
}

Sheet AuditGroup::answers() const {
  Sheet sheet{"answers-" + name, {"measure", "τ", "ranks", "partial ρ", "adds", "verdict"}};
  for (const Series* measure : contestants) {
    Cell label{measure->name};
    if (audit.runs.is_baseline(measure->name)) label.detail = "(baseline)";
    const Verdict* own = verdict(*measure);
    Cell word = own != nullptr ? verdict_cell(*own) : Cell();
    if (const std::string gist = own != nullptr ? gist_text(audit, *own) : ""; !gist.empty())
      word.detail = "(" + gist + ")";
    sheet.rows.push_back({label,
                          Cell::with_interval(find(*measure, "configuration_kendall")),
                          {std::string(own != nullptr ? name_of(own->ranks) : "")},
                          Cell::with_interval(find(*measure, "partial_spearman")),
                          {std::string(own != nullptr ? name_of(own->adds) : "")},
                          word});
  }
  return sheet;
}

Sheet AuditGroup::reasons() const {
  Sheet sheet{"verdicts-" + name, {"measure", "verdict", "reason"}};
  for (const Series* measure : measures) {
    const Verdict& own = *verdict(*measure);
    sheet.rows.push_back({{measure->name}, verdict_cell(own), {reason_text(audit, own)}});
  }
  return sheet;
}

std::vector<std::string> AuditGroup::names_by_verdict(size_t first, size_t most) const {
  std::map<Verdict::Word, std::vector<std::string>> names;
  for (const Series* measure : std::span(contestants).subspan(first)) {
    const Verdict* own = verdict(*measure);
    if (own == nullptr) continue;
    // Groups may share a verdict, and yet run in opposite directions.
    const Finding& tau = find(*measure, "configuration_kendall");
    const bool shows_sign = !name.empty() && tau.lies_beyond(0);
    const char* sign = tau.value > 0 ? " (+)" : " (−)";
    names[own->verdict].push_back(measure->name + (shows_sign ? sign : ""));
  }
  std::vector<std::string> lines;
  lines.reserve(names.size());
  for (const auto& [word, own] : names)
    lines.push_back(fmt::format("{} ({}): {}", name_of(word), own.size(), first_names(own, most)));
  return lines;
}

std::string AuditGroup::head_to_head() const {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> better;
  size_t worse = 0;
  size_t compared = 0;
  for (const Series* measure : measures) {
    const Finding& difference = find(*measure, "kendall_difference");
    if (measure->name == rival() || !difference.value) continue;
    ++compared;
    if (!difference.lies_beyond(0)) continue;
    if (*difference.value > 0) {
      better.push_back(measure->name);
    } else {
      ++worse;
    }
  }
  // Where nothing ranks, the best of the measures is no rival worth naming.
  const bool was_chosen = !audit.runs.versus.empty() || audit.runs.is_baseline(rival());
  if (compared == 0 ||
      !(was_chosen || audit.find(rival(), "configuration_kendall", name).lies_beyond(0)))
    return "";
  const std::string other = (audit.runs.is_baseline(rival()) ? "the baseline " : "") + rival();
  std::string text = better.empty() ? fmt::format("No measure ranks clearly better than {}", other)
                                    : fmt::format("Clearly better at ranking than {}: {}", other,
                                                  first_names(better, kMostNamed));
  if (worse > 0)
    text += fmt::format("; {} of {} {} clearly worse", worse, compared, worse == 1 ? "is" : "are");
  return text + ".";
}

}  // namespace phdim
