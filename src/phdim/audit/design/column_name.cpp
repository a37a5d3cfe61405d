#include "phdim/audit/design/column_name.hpp"

#include <algorithm>
#include <cctype>

#include "phdim/core/text.hpp"

namespace phdim {
namespace {

// MLflow's, Optuna's, Ray Tune's, and those of Weights & Biases' runs as nested JSON.
std::string_view without_tool_prefix(std::string_view name) {
  for (const std::string_view prefix : {"metrics.", "params.", "params_", "user_attrs_", "config/",
                                        "config.", "summary.", "summary/"}) {
    if (name.starts_with(prefix)) return name.substr(prefix.size());
  }
  return name;
}

}  // namespace

bool is_in_list(std::string_view word, std::string_view list) {
  if (word.empty()) return false;
  for (size_t at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

ColumnName::ColumnName(std::string_view name) {
  name = without_tool_prefix(name);
  stem_ = fold_name(name.substr(name.find_last_of("./") + 1));
  unsigned char previous = ' ';
  for (const unsigned char letter : name) {
    const bool starts_a_word =
        std::isalnum(previous) == 0 || (std::islower(previous) != 0 && std::isupper(letter) != 0);
    previous = letter;
    if (std::isalnum(letter) == 0) continue;
    if (starts_a_word) words_.emplace_back();
    words_.back() += static_cast<char>(std::tolower(letter));
  }
}

bool ColumnName::is(std::string_view list) const { return is_in_list(stem_, list); }

bool ColumnName::has(std::string_view list) const {
  return std::ranges::any_of(words_,
                             [&](const std::string& word) { return is_in_list(word, list); });
}

bool ColumnName::has_only(std::string_view list) const {
  return !words_.empty() && std::ranges::all_of(words_, [&](const std::string& word) {
    return is_in_list(word, list);
  });
}

bool ColumnName::starts_with(std::string_view list) const {
  return !words_.empty() && is_in_list(words_.front(), list);
}

bool ColumnName::ends_with(std::string_view list) const {
  return !words_.empty() && is_in_list(words_.back(), list);
}

}  // namespace phdim
