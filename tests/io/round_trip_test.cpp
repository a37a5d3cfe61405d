#include <rapidcheck.h>

#include <cmath>

#include "phdim/core/random.hpp"
#include "phdim/core/text.hpp"
#include "phdim/io/delimited.hpp"
#include "phdim/io/number.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

TEST(Csv, ReadsBackWhatItWrote) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const std::vector<std::string> words{"adam", "a,b", "x;y", "say \"hi\"",
                                         "=1+1", "-x",  "é",   "two\nlines"};
    Random stream(seed);
    Table table{{Column{"lr"}, Column{"the, note"}, Column{"gap"}, Column{"@norm"}}};
    for (size_t rows = 1 + stream.below(30); rows > 0; --rows) {
      table.columns[1].push_text(words[stream.below(words.size())]);
      for (const size_t column : {0, 2, 3})
        table.columns[column].push_number(
            std::ldexp(stream.uniform() - 0.5, static_cast<int>(stream.below(80)) - 40));
    }
    const Table read = parse_delimited_table(to_csv(table));
    RC_ASSERT(read.names() == table.names());
    RC_ASSERT(read.columns[1].text == table.columns[1].text);
    for (const size_t column : {0, 2, 3})
      RC_ASSERT(read.columns[column].numbers == table.columns[column].numbers);
  }));
}

TEST(Numbers, AreReadAsPeopleWriteThem) {
  for (const char* text : {"0.5", "+5e-1", "50%", ".5", "tensor(0.5000)"})
    EXPECT_EQ(parse_number(text), 0.5) << text;
  EXPECT_EQ(parse_number("1.234,5", DecimalMark::kComma), 1234.5);
  for (const char* text : {"", "1.2.3", "5 apples", "0x10"})
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  EXPECT_EQ(parse_bytes("512 MiB"), 512 << 20);
}

}  // namespace
}  // namespace phdim
