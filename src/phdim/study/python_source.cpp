#include "phdim/study/python_source.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <deque>
#include <span>

namespace phdim {
namespace {

struct Token {
  enum class Kind : uint8_t { kName, kText, kSign };

  Kind kind;
  std::string_view text;

  [[nodiscard]] bool is(std::string_view word) const { return kind != Kind::kText && text == word; }
};
using Statement = std::vector<Token>;

bool is_in_name(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || byte >= 0x80;
}

// Takes a string from the start of `code`, and returns what stands between its quotes.
std::string_view take_text(std::string_view& code) {
  const bool triple = code.starts_with(std::string(3, code.front()));
  const std::string_view quote = code.substr(0, triple ? 3 : 1);
  code.remove_prefix(quote.size());
  size_t end = 0;
  while (end < code.size() && !code.substr(end).starts_with(quote) && (triple || code[end] != '\n'))
    end += code[end] == '\\' ? 2 : 1;
  const std::string_view text = code.substr(0, end);
  code.remove_prefix(std::min(code.size(), end + quote.size()));
  return text;
}

// Takes one statement, which brackets or a backslash may carry over several lines.
Statement take_statement(std::string_view& code) {
  Statement tokens;
  int depth = 0;
  while (!code.empty()) {
    const char letter = code.front();
    if (letter == '"' || letter == '\'') {
      tokens.push_back({Token::Kind::kText, take_text(code)});
      continue;
    }
    size_t length = 1;
    if (letter == '#') {
      length = code.find('\n');
    } else if (letter == '\\') {
      length = code.starts_with("\\\r\n") ? 3 : 2;
    } else if (is_in_name(letter)) {
      length = std::ranges::find_if_not(code, is_in_name) - code.begin();
      tokens.push_back({Token::Kind::kName, code.substr(0, length)});
    } else if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      tokens.push_back({Token::Kind::kSign, code.substr(0, 1)});
    }
    code.remove_prefix(std::min(length, code.size()));
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
    if (depth <= 0 && (letter == '\n' || letter == ';')) break;
  }
  return tokens;
}

void add_imports(const Statement& tokens, std::vector<std::string>& modules) {
  const auto import = std::ranges::find_if(tokens, [](const Token& at) { return at.is("import"); });
  if (import == tokens.end()) return;
  const auto from =
      std::find_if(tokens.begin(), import, [](const Token& at) { return at.is("from"); });
  std::string package;
  if (from != import) {
    for (const Token& token : std::span(from + 1, import)) package += token.text;
    if (!package.ends_with('.')) package += '.';
  }
  modules.push_back(package);
  bool in_alias = false;
  for (const Token& token : std::span(import + 1, tokens.end())) {
    if (token.is(",")) modules.push_back(package);
    in_alias = token.is("as") || (in_alias && !token.is(","));
    if (!in_alias && (token.kind == Token::Kind::kName || token.is(".")))
      modules.back() += token.text;
  }
}

bool is_writing_mode(const Token& token) {
  return token.kind == Token::Kind::kText &&
         token.text.find_first_not_of("waxbt+") == std::string_view::npos &&
         token.text.find_first_of("wax") != std::string_view::npos;
}

bool names_a_writer(std::string_view function) {
  constexpr std::array kBeginnings{"save", "dump", "write", "to_", "FileHandler", "basicConfig"};
  return std::ranges::any_of(
      kBeginnings, [&](const char* beginning) { return function.starts_with(beginning); });
}

// Whether a string is written to, from the function that it is given to and the tokens after it.
bool is_written(std::string_view function, std::span<const Token> after) {
  // Enough for `, mode="w"` and for `).open("w"`.
  after = after.first(std::min<size_t>(after.size(), 5));
  const bool has_mode = std::ranges::any_of(after, is_writing_mode);
  if (function != "Path") return names_a_writer(function) || (function == "open" && has_mode);
  return after.size() > 2 && (names_a_writer(after[2].text) || (after[2].is("open") && has_mode));
}

bool is_read(std::string_view function, std::span<const Token> after) {
  const auto names_a_reader = [](std::string_view name) {
    return name == "open" || name.starts_with("load") || name.starts_with("read");
  };
  return names_a_reader(function) ||
         (function == "Path" && after.size() > 2 && names_a_reader(after[2].text));
}

// Makes one string of os.path.join("a", "b") and of Path("a") / "b", in place of the whole call.
// `joined` keeps the new strings alive.
void join_paths(Statement& tokens, std::deque<std::string>& joined) {
  const auto is_text = [&](size_t index) {
    return index < tokens.size() && tokens[index].kind == Token::Kind::kText;
  };
  const auto is = [&](size_t index, std::string_view word) {
    return index < tokens.size() && tokens[index].is(word);
  };
  const auto merge = [&](size_t first, size_t last) {
    tokens[first].text =
        joined.emplace_back(std::string(tokens[first].text) + "/" + std::string(tokens[last].text));
    tokens.erase(tokens.begin() + static_cast<ptrdiff_t>(first + 1),
                 tokens.begin() + static_cast<ptrdiff_t>(last + 1));
  };
  for (size_t index = 0; index < tokens.size(); ++index) {
    const bool opens_path =
        (is(index, "join") || is(index, "Path")) && is(index + 1, "(") && is_text(index + 2);
    while (opens_path && is(index + 3, ",") && is_text(index + 4)) merge(index + 2, index + 4);
    const bool goes_on = is(index, "join") || (is(index + 4, "/") && is_text(index + 5));
    if (opens_path && is(index + 3, ")") && goes_on) {
      tokens[index] = tokens[index + 2];
      tokens.erase(tokens.begin() + static_cast<ptrdiff_t>(index + 1),
                   tokens.begin() + static_cast<ptrdiff_t>(index + 4));
    }
    while (is_text(index) && is(index + 1, "/") && is_text(index + 2)) merge(index, index + 2);
  }
}

void add_texts(const Statement& tokens, PythonSource& source) {
  std::vector<std::string_view> functions;  // whose brackets are open
  for (size_t index = 0; index < tokens.size(); ++index) {
    const Token& token = tokens[index];
    if (token.is("(")) functions.push_back(index > 0 ? tokens[index - 1].text : "");
    if (token.is(")") && !functions.empty()) functions.pop_back();
    if (token.kind != Token::Kind::kText) continue;
    const std::string_view function = functions.empty() ? "" : functions.back();
    if (function == "import_module" || function == "__import__")
      source.modules.emplace_back(token.text);
    const auto after = std::span(tokens).subspan(index + 1);
    const bool written = is_written(function, after);
    (written ? source.written : source.texts).emplace_back(token.text);
    if (!written && is_read(function, after)) source.read.emplace_back(token.text);
  }
}

}  // namespace

PythonSource PythonSource::scan(std::string_view code) {
  PythonSource source;
  while (!code.empty()) {
    Statement tokens = take_statement(code);
    std::deque<std::string> joined;
    join_paths(tokens, joined);
    add_imports(tokens, source.modules);
    add_texts(tokens, source);
  }
  return source;
}

}  // namespace phdim
