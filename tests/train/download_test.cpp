#include "train/data/download.hpp"

#include <arpa/inet.h>
#include <unistd.h>

#include <thread>

#include "phdim/core/pages.hpp"
#include "phdim/io/file.hpp"
#include "support/support.hpp"

namespace phdim {
namespace {

// Of "abc", from FIPS 180-2.
constexpr std::string_view kChecksum =
    "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

class Download : public testing::Test {
 protected:
  // From a server on this machine that answers one request with `reply`.
  void fetch(const std::string& reply) {
    const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t length = sizeof address;
    ASSERT_EQ(bind(listener.get(), generic, length) | listen(listener.get(), 1) |
                  getsockname(listener.get(), generic, &length),
              0);
    const std::jthread server([&] {
      const Descriptor client(accept(listener.get(), nullptr, nullptr));
      std::array<char, 4096> request{};
      EXPECT_GT(read(client.get(), request.data(), request.size()), 0);
      EXPECT_EQ(write(client.get(), reply.data(), reply.size()), reply.size());
    });
    setenv("no_proxy", "127.0.0.1", 1);
    download(fmt::format("http://127.0.0.1:{}/abc", ntohs(address.sin_port)), kChecksum,
             folder / "abc", {1, [&](std::string_view, double done) { progress = done; }});
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder = testing::TempDir() + "phdim-" + std::to_string(getpid());
  double progress = 0;
};

TEST_F(Download, WritesTheFileAndShowsProgress) {
  fetch("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabc");
  EXPECT_EQ(read_file(folder / "abc").view, "abc");
  EXPECT_EQ(progress, 1);
}

TEST_F(Download, LeavesNothingIfItIsCutShortWrongOrAbsent) {
  EXPECT_THAT([&] { fetch("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nab"); },
              is_refused_with("cannot download"));
  EXPECT_THAT([&] { fetch("HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nabd"); },
              is_refused_with("SHA-256"));
  EXPECT_THAT([&] { fetch("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n"); },
              is_refused_with("cannot download"));
  EXPECT_FALSE(std::filesystem::exists(folder));
}

}  // namespace
}  // namespace phdim
