#include "phdim/run/streams.hpp"

#include <bit>
#include <set>

#include "support/support.hpp"

namespace phdim {
namespace {

uint64_t first_bits(const Json& changed) {
  return split_by_later_settings(Random(0), changed).bits();
}

TEST(Streams, StoredRunsKeepTheirs) {
  Random stored =
      Random(3).split(std::bit_cast<uint64_t>(0.01)).split(128).split("fcn").split(5).split(200);
  stored = stored.split("standard");
  const Json settings{{"seed", 3}, {"label_noise", 0.1}, {"iterates", 9}, {"keep", "distances"}};
  EXPECT_EQ(run_stream(settings).bits(), stored.bits());
}

TEST(Streams, ALaterSettingEntersByItsNameAndValueInAnyOrder) {
  const std::set<uint64_t> found{first_bits(Json::object()), first_bits({{"later", 0.5}}),
                                 first_bits({{"later", 0.9}}), first_bits({{"other", 0.5}})};
  EXPECT_EQ(found.size(), 4);
  EXPECT_EQ(first_bits({{"later", 1}, {"other", 2}}), first_bits({{"other", 2}, {"later", 1}}));
}

}  // namespace
}  // namespace phdim
