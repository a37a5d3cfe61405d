#include "phdim/io/checkpoint_order.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <regex>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/number.hpp"

namespace phdim {
namespace {

// "epoch-0.5-step-20.npy" has the numbers 0.5 and 20, and the words around them.
struct Name {
  std::string text;
  std::vector<std::string> words;  // one before each number, and one at the end
  std::vector<double> numbers;
};

Name parse_name(const std::string& text) {
  static const std::regex number(R"(\d+(\.\d+)?([eE]-\d+)?)");
  Name name{text};
  std::string rest = text;
  for (std::smatch match; std::regex_search(rest, match, number); rest = match.suffix()) {
    name.words.push_back(match.prefix());
    name.numbers.push_back(parse_number(match.str()).value_or(HUGE_VAL));
  }
  name.words.push_back(rest);
  return name;
}

std::vector<Name> sorted_names(const std::vector<std::string>& texts) {
  std::vector<Name> names;
  names.reserve(texts.size());
  for (const std::string& text : texts) names.push_back(parse_name(text));
  std::ranges::sort(names, {}, [](const Name& name) { return std::tie(name.numbers, name.text); });
  for (size_t at = 1; at < names.size(); ++at) {
    // A best.safetensors among step-N.safetensors has no known place in the trajectory.
    if (names[at].words != names[at - 1].words || names[at].numbers == names[at - 1].numbers) {
      refuse(
          "cannot tell the order of '{}' and '{}'; checkpoints' names must differ in their "
          "numbers, "
          "and in nothing else",
          names[at - 1].text, names[at].text);
    }
  }
  return names;
}

// The first two names between which the number at `place` fails to do as `holds` asks.
template <class Holds>
auto first_breach(const std::vector<Name>& names, size_t place, const Holds& holds) {
  return std::ranges::adjacent_find(names, [&](const Name& first, const Name& second) {
    return !holds(first.numbers[place], second.numbers[place]);
  });
}

// Which of the numbers measures the time, if one does. Steps that restart each epoch do not.
std::optional<size_t> find_clock(const std::vector<Name>& names) {
  static const std::regex counter(R"((step|iter|epoch)\D{0,6}$)", std::regex::icase);
  static const std::regex step(R"((step|iter)\D{0,6}$)", std::regex::icase);
  const std::vector<std::string>& words = names.front().words;
  std::optional<size_t> clock;
  std::optional<size_t> first_varying;
  bool has_counter = false;
  for (size_t place = 0; place < names.front().numbers.size(); ++place) {
    if (first_breach(names, place, std::equal_to()) == names.end()) continue;
    first_varying = first_varying.value_or(place);
    if (!std::regex_search(words[place], counter)) continue;
    const auto backwards = first_breach(names, place, std::less_equal());
    if (!has_counter && backwards != names.end()) {
      refuse("'{}' sorts before '{}', against their steps; put the step first in the names",
             backwards[0].text, backwards[1].text);
    }
    has_counter = true;
    const bool rises = first_breach(names, place, std::less()) == names.end();
    if (rises && (!clock || std::regex_search(words[place], step))) clock = place;
  }
  if (clock || !first_varying) return clock;
  const bool rises = first_breach(names, *first_varying, std::less()) == names.end();
  return rises && !has_counter ? first_varying : std::nullopt;
}

// Leaves out a first or last checkpoint that is off the stride, as trainers often save them.
void keep_even_steps(std::vector<Name>& names, size_t clock, std::vector<std::string>& notes) {
  constexpr double kSlack = 0.05;  // thirds of an epoch are named 0.33, 0.67 and 1.0
  std::vector<double> gaps;
  for (size_t at = 1; at < names.size(); ++at)
    gaps.push_back(names[at].numbers[clock] - names[at - 1].numbers[clock]);
  std::vector<double> sorted = gaps;
  std::ranges::sort(sorted);
  const double stride = sorted[sorted.size() / 2];
  const auto is_odd = [&](double gap) { return !(std::abs(gap - stride) <= kSlack * stride); };
  const bool has_stride = std::ssize(gaps) - std::ranges::count_if(gaps, is_odd) >= 2;
  for (size_t at = 0; at < gaps.size(); ++at) {
    const bool is_end = at == 0 || at + 1 == gaps.size();
    if (!is_odd(gaps[at]) || (is_end && has_stride)) continue;
    refuse(
        "'{}' and '{}' are {:g} apart, and others {:g}; a dimension and a step size need even "
        "steps, so give a folder with only an evenly spaced run of these checkpoints",
        names[at].text, names[at + 1].text, gaps[at], stride);
  }
  const auto leave_out = [&](std::vector<Name>::iterator name) {
    notes.push_back(fmt::format("'{}' is left out, since the others are {:g} apart.",
                                printable(name->text), stride));
    names.erase(name);
  };
  if (is_odd(gaps.front())) leave_out(names.begin());
  if (is_odd(gaps.back())) leave_out(names.end() - 1);
}

}  // namespace

CheckpointOrder order_checkpoints(const std::vector<std::string>& names) {
  std::vector<Name> sorted = sorted_names(names);
  CheckpointOrder order;
  if (sorted.size() > 1) {
    if (const auto clock = find_clock(sorted)) {
      keep_even_steps(sorted, *clock, order.notes);
    } else {
      order.notes.emplace_back(
          "No number in the names counts the steps, so the checkpoints are taken as evenly "
          "spaced.");
    }
  }
  for (Name& name : sorted) order.names.push_back(std::move(name.text));
  return order;
}

bool differ_only_in_numbers(const std::string& first, const std::string& second) {
  return parse_name(first).words == parse_name(second).words;
}

}  // namespace phdim
