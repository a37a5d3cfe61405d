// Splits delimited text into records, with RFC 4180's quoting.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace phdim {

struct Record {
  size_t line = 0;
  std::vector<std::string_view> fields;  // trimmed; a quote inside still stands doubled

  [[nodiscard]] size_t filled() const;
};

class RecordReader {
 public:
  // A space as `separator` stands for any run of spaces and tabs.
  RecordReader(std::string_view text, char separator) : text_(text), separator_(separator) {}

  // Reads the next record that is not empty. Returns false at the end.
  bool next(Record& record);

  [[nodiscard]] size_t bytes_left() const { return text_.size(); }

 private:
  std::string_view text_;
  char separator_;
  size_t line_ = 1;
};

// A field's text, with doubled quotes made single.
std::string field_text(std::string_view field);

}  // namespace phdim
