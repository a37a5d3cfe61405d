#include "phdim/io/records.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>

#include "phdim/core/text.hpp"

namespace phdim {

namespace x3 = boost::spirit::x3;

size_t Record::filled() const {
  return fields.size() - static_cast<size_t>(std::ranges::count(fields, ""));
}

bool RecordReader::next(Record& record) {
  const auto keep = [&](auto& context) {
    const auto& range = x3::_attr(context);
    record.fields.push_back(trim({range.begin(), range.end()}));
  };
  const auto keep_quoted = [&](auto& context) {
    const auto& range = x3::_attr(context);
    record.fields.push_back(trim({range.begin() + 1, range.end() - 1}));
  };
  const auto quoted = x3::raw['"' >> *(~x3::char_('"') | "\"\"") >> '"'];
  const auto line_end = x3::eol | x3::eoi;
  const auto blank = x3::lit(' ') | '\t';

  const auto padding = *x3::lit(' ');
  const auto field_end = x3::lit(separator_) | line_end;
  const auto field =
      (&(padding >> quoted >> padding >> field_end) >> padding >> quoted[keep_quoted] >> padding) |
      x3::raw[*(x3::char_ - separator_ - '\n' - '\r')][keep];
  const auto word = (&(quoted >> (blank | line_end)) >> quoted[keep_quoted]) |
                    x3::raw[+(x3::char_ - blank - '\n' - '\r')][keep];

  while (!text_.empty()) {
    record.line = line_;
    record.fields.clear();
    const char* at = text_.data();
    const char* end = at + text_.size();
    if (separator_ == ' ') {
      x3::parse(at, end, *blank >> *(word >> *blank) >> line_end);
    } else {
      x3::parse(at, end, field % separator_ >> line_end);
    }
    line_ += std::max<size_t>(1, std::count(text_.data(), at, '\n'));
    text_ = {at, end};
    if (record.filled() > 0) return true;
  }
  return false;
}

std::string field_text(std::string_view field) {
  return boost::replace_all_copy(std::string(field), "\"\"", "\"");
}

}  // namespace phdim
