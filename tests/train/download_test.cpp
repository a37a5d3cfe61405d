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
  // From a server on this machine that gives these replies in turn.
  void fetch(const std::vector<std::string>& replies) {
    const Descriptor listener(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t length = sizeof address;
    ASSERT_EQ(bind(listener.get(), generic, length), 0);
    ASSERT_EQ(listen(listener.get(), 1), 0);
    ASSERT_EQ(getsockname(listener.get(), generic, &length), 0);
    requests.clear();
    const std::jthread server([&](const std::stop_token& stop) {
      const std::stop_callback wake(stop, [&] { shutdown(listener.get(), SHUT_RDWR); });
      for (const std::string& reply : replies) {
        const Descriptor client(accept(listener.get(), nullptr, nullptr));
        if (!client.is_open()) return;
        std::array<char, 4096> request{};
        EXPECT_GT(read(client.get(), request.data(), request.size() - 1), 0);
        requests.emplace_back(request.data());
        EXPECT_EQ(write(client.get(), reply.data(), reply.size()), reply.size());
      }
    });
    setenv("no_proxy", "127.0.0.1", 1);
    download(fmt::format("http://127.0.0.1:{}/abc", ntohs(address.sin_port)), kChecksum,
             folder / "abc", {1, [&](std::string_view, double done) { progress = done; }},
             std::chrono::milliseconds(1));
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::filesystem::path folder = testing::TempDir() + "phdim-" + std::to_string(getpid());
  double progress = 0;
  std::vector<std::string> requests;
};

std::string reply(std::string_view status, std::string_view body = "", size_t promised = 0) {
  return fmt::format("HTTP/1.1 {}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", status,
                     std::max(promised, body.size()), body);
}

TEST_F(Download, WritesTheFileAndShowsProgress) {
  fetch({reply("200 OK", "abc")});
  EXPECT_EQ(read_file(folder / "abc").view, "abc");
  EXPECT_EQ(progress, 1);
  EXPECT_THAT(requests.at(0), testing::HasSubstr("User-Agent: phdim/"));
}

TEST_F(Download, WaitsForABusyServerAndResumes) {
  fetch({reply("503 Busy"), "", reply("200 OK", "a", 3),
         reply("206 Partial\r\nContent-Range: bytes 1-2/3", "bc")});
  EXPECT_EQ(read_file(folder / "abc").view, "abc");
  EXPECT_EQ(progress, 1);
  EXPECT_THAT(requests.at(3), testing::HasSubstr("Range: bytes=1-"));
}

TEST_F(Download, StartsAnewIfTheServerCannotResume) {
  fetch({reply("200 OK", "a", 3), reply("200 OK", "abc"), reply("200 OK", "abc")});
  EXPECT_EQ(read_file(folder / "abc").view, "abc");
}

TEST_F(Download, LeavesNothingIfItIsCutShortWrongOrAbsent) {
  const auto refusal_of = [&](const std::string& always) {
    return [this, always] { fetch(std::vector(20, always)); };
  };
  EXPECT_THAT(refusal_of(reply("200 OK", "ab", 3)), is_refused_with("cannot download"));
  EXPECT_THAT(refusal_of(reply("200 OK", "abd")), is_refused_with("SHA-256"));
  EXPECT_THAT(refusal_of(reply("404 Not Found")), is_refused_with("HTTP status 404"));
  EXPECT_EQ(requests.size(), 1);
  EXPECT_THAT(refusal_of(reply("503 Busy")), is_refused_with("HTTP status 503"));
  EXPECT_EQ(requests.size(), 5);
  EXPECT_FALSE(std::filesystem::exists(folder));
}

}  // namespace
}  // namespace phdim
