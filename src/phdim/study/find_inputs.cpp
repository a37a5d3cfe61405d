#include "phdim/study/find_inputs.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>
#include <deque>
#include <set>

#include "phdim/core/error.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/file.hpp"
#include "phdim/study/python_source.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

// Each start of a study reads its inputs whole, so a larger file counts only if the spec says so.
constexpr uintmax_t kLargestGuessed = 1'000'000'000;

Names split_at(std::string_view text, const char* separators) {
  Names words;
  boost::split(words, text, boost::is_any_of(separators));
  std::erase(words, "");
  return words;
}

Names shell_words(std::string_view text) { return split_at(text, " \t\r\n\"'=;&|<>()"); }

// A string from a program may be too long for a path, which is no error here.
fs::file_type type_at(const fs::path& path) {
  std::error_code no_path;
  return fs::status(path, no_path).type();
}

class Finder {
 public:
  Finder(const Spec& spec, const std::vector<fs::path>& outputs)
      : folder_(fs::weakly_canonical(spec.folder)), roots_{folder_, folder_ / "src"} {
    for (const fs::path& path : outputs) inputs_.ignored.push_back(fs::weakly_canonical(path));
    for (const std::string& name : spec.ignore) inputs_.ignored.push_back(resolve(name));
    if (!spec.file.empty()) inputs_.ignored.push_back(resolve(spec.file.filename()));

    for (const std::string& name : spec.depends) {
      if (type_at(resolve(name)) == fs::file_type::not_found)
        refuse("{}: depends: there is no {}, seen from the spec's folder", spec.name,
               printable(name));
      if (fs::path(name).is_absolute()) absolute_.insert(resolve(name));
      add(resolve(name), false);
    }
    add_command(spec.command);
    add_settings(spec.run);
    add_settings(spec.grid);
    while (!unread_.empty()) {
      read_script(unread_.front());
      unread_.pop_front();
      if (unread_.empty()) add_modules();
    }
  }

  Inputs inputs() {
    for (const auto& [path, guessed] : found_) {
      // One that is read too may be a cache, or a config that is copied to the run's folder.
      if (guessed && written_.contains(path) && !read_.contains(path)) continue;
      const bool moves_along = is_within(path, folder_) || !absolute_.contains(path);
      const std::string name = moves_along ? path.lexically_relative(folder_) : path;
      inputs_.files.push_back({name, guessed});
    }
    inputs_.refresh(folder_);
    return inputs_;
  }

 private:
  [[nodiscard]] fs::path resolve(const fs::path& name) const {
    const fs::path path = (folder_ / name).lexically_normal();
    return path.has_filename() ? path : path.parent_path();
  }

  // An interpreter or a system's file changes with upgrades that are no edit of the trainer.
  [[nodiscard]] bool is_installed(const fs::path& path) const {
    constexpr std::array kSystem{"/usr", "/bin", "/lib", "/etc", "/proc", "/sys", "/dev"};
    const bool is_python =
        path.parent_path().filename() == "bin" && path.filename().string().starts_with("python");
    const bool in_system =
        std::ranges::any_of(kSystem, [&](const char* top) { return is_within(path, top); });
    return is_python || (in_system && !is_within(path, folder_));
  }

  void add(const fs::path& path, bool guessed) {
    if (inputs_.ignores(path)) return;
    const auto [entry, is_new] = found_.try_emplace(path, guessed);
    const bool becomes_certain = !guessed && (is_new || entry->second);
    if (!becomes_certain) return;
    entry->second = false;
    if (type_at(path) == fs::file_type::regular) unread_.push_back(path);
  }

  // Adds the file that a word names, if it names one.
  void add_word(const fs::path& word, const fs::path& seen_from, bool guessed) {
    const fs::path path = resolve(seen_from / word);
    if (type_at(path) != fs::file_type::regular || is_installed(path)) return;
    const bool is_script = path.extension() == ".py" || path.extension() == ".sh";
    if (guessed && fs::file_size(path) > kLargestGuessed) return;
    if (word.is_absolute()) absolute_.insert(path);
    // Python looks for modules beside the script that it was given.
    if (is_script || !guessed) roots_.insert(path.parent_path());
    add(path, guessed && !is_script);
  }

  void add_words(const Names& words) {
    for (size_t index = 0; index < words.size(); ++index) {
      add_word(words[index], folder_, true);
      if (index > 0 && words[index - 1] == "-m") modules_.insert(words[index] + ".__main__");
    }
  }

  // After the program, an argument that is no script may as well name an output.
  void add_command(const Names& command) {
    if (command.front().find('/') != std::string::npos) add_word(command.front(), folder_, false);
    Names words(command.begin() + 1, command.end());
    add_words(words);
    words.clear();
    for (const std::string& argument : std::span(command).subspan(1))
      std::ranges::copy(shell_words(argument), std::back_inserter(words));
    add_words(words);
    add_modules();
  }

  void add_settings(const Json& value) {
    if (value.is_string()) add_word(value.get<std::string>(), folder_, true);
    if (!value.is_structured()) return;
    for (const Json& item : value) add_settings(item);
  }

  // Importing a.b runs a/__init__.py too.
  void add_module(fs::path path, const std::string& module) {
    const auto add_if_there = [&](const fs::path& file) {
      if (type_at(file) == fs::file_type::regular) add(file, false);
    };
    for (const std::string& part : split_at(module, ".")) {
      path /= part;
      add_if_there(path / "__init__.py");
      add_if_there(path.string() + ".py");
    }
  }

  void add_modules() {
    for (const fs::path& root : roots_) {
      for (const std::string& module : modules_) {
        if (tried_.emplace(root, module).second) add_module(root, module);
      }
    }
  }

  void read_python(std::string_view code, const fs::path& beside) {
    const PythonSource source = PythonSource::scan(code);
    for (const std::string& module : source.modules) {
      const size_t dots = std::min(module.find_first_not_of('.'), module.size());
      if (dots == 0) {
        modules_.insert(module);
        continue;
      }
      fs::path package = beside;
      for (size_t level = 1; level < dots; ++level) package = package.parent_path();
      add_module(package, module);
    }
    const bool extends_path = code.find("sys.path") != std::string_view::npos;
    for (const fs::path& base : {folder_, beside}) {
      for (const std::string& text : source.written) written_.insert(resolve(base / text));
      for (const std::string& text : source.read) read_.insert(resolve(base / text));
      for (const std::string& text : source.texts) {
        add_word(text, base, true);
        const fs::path path = resolve(base / text);
        if (extends_path && type_at(path) == fs::file_type::directory && !is_installed(path))
          roots_.insert(path);
      }
    }
  }

  void read_script(const fs::path& path) {
    const Bytes bytes = read_file(path);
    const std::string_view first_line = bytes.view.substr(0, bytes.view.find('\n'));
    const bool has_interpreter = first_line.starts_with("#!");
    if (path.extension() == ".py" ||
        (has_interpreter && first_line.find("python") != std::string_view::npos)) {
      read_python(bytes.view, path.parent_path());
    } else if (path.extension() == ".sh" || has_interpreter) {
      add_words(shell_words(bytes.view));
    }
  }

  fs::path folder_;
  std::set<fs::path> roots_;  // where modules are looked for
  std::set<std::string> modules_;
  std::set<std::pair<fs::path, std::string>> tried_;
  std::map<fs::path, bool> found_;  // whether each is only guessed
  std::set<fs::path> absolute_;     // named so, and thus in place if the spec's folder moves
  std::set<fs::path> written_;
  std::set<fs::path> read_;
  std::deque<fs::path> unread_;
  Inputs inputs_;
};

}  // namespace

Inputs find_inputs(const Spec& spec, const std::vector<fs::path>& outputs) {
  return Finder(spec, outputs).inputs();
}

}  // namespace phdim
