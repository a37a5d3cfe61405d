#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phdim {

// A column's name as words in lower case: "config/modelSeed" is config, model and seed.
// Each `list` below is words with spaces between them.
class ColumnName {
 public:
  explicit ColumnName(std::string_view name);

  // Whether the name, less any prefix up to a point or a slash, is one of the list. Its words are
  // joined for that, so "params.batch_size" is "batchsize".
  [[nodiscard]] bool is(std::string_view list) const;
  [[nodiscard]] bool has(std::string_view list) const;
  [[nodiscard]] bool has_only(std::string_view list) const;
  [[nodiscard]] bool starts_with(std::string_view list) const;
  [[nodiscard]] bool ends_with(std::string_view list) const;

 private:
  std::vector<std::string> words_;  // without the prefix by which a tracking tool groups columns
  std::string stem_;
};

bool is_in_list(std::string_view word, std::string_view list);

}  // namespace phdim
