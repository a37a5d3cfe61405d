#include <filesystem>

#include "fuzz/parsers.hpp"
#include "phdim/io/file.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

// corpus/PARSER holds the fuzzer's seeds, named good-*, and what it has found, named bad-*.
TEST(Parsers, TakeTheGoodFilesAndRefuseTheBadAndTheCutShort) {
  const std::filesystem::path corpus = PHDIM_CORPUS;
  for (const std::string parser : {"npy", "safetensors", "idx", "cifar", "table", "spec"}) {
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(corpus / parser)) {
      SCOPED_TRACE(path.string());
      const Bytes bytes = read_file(path);
      EXPECT_EQ(exercise_parser(parser, bytes.view), path.filename().string().starts_with("good"));
      for (size_t count = 0; count < std::min<size_t>(bytes.view.size(), 400); ++count) {
        const std::vector start(bytes.view.begin(), bytes.view.begin() + count);
        const bool taken = exercise_parser(parser, {start.data(), count});
        EXPECT_TRUE(!taken || parser == "table" || parser == "spec") << count << " bytes";
      }
    }
  }
}

}  // namespace
}  // namespace phdim
