#include "train/data/download.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>
#include <set>
#include <thread>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/io/file.hpp"

namespace phdim {
namespace {

// Tries in a row that get no further than those before.
constexpr int kMostVainTries = 5;
constexpr std::chrono::seconds kLongestPause{60};

class Transfer {
 public:
  Transfer(const std::string& url, std::string stage, const Execution& execution)
      : stage_(std::move(stage)), execution_(execution) {
    CURL* curl = handle_.get();
    curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "phdim/" PHDIM_VERSION);
    curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
    curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 20L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);  // bytes a second ...
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 60L);    // ... for this long is a stall
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
  }

  // Asks for the bytes that are still missing, and returns whether all have come.
  bool fetch_rest() {
    if (code_ == CURLE_RANGE_ERROR) contents_.clear();  // this server cannot resume
    resumed_at_ = static_cast<curl_off_t>(contents_.size());
    curl_easy_setopt(handle_.get(), CURLOPT_RESUME_FROM_LARGE, resumed_at_);
    code_ = curl_easy_perform(handle_.get());
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &http_status_);
    curl_off_t connected_after = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_CONNECT_TIME_T, &connected_after);
    reached_ = reached_ || connected_after > 0;
    return code_ == CURLE_OK;
  }

  // A server that was never reached is not waited for: the machine is likely offline.
  [[nodiscard]] bool failure_may_pass() const {
    if (code_ == CURLE_HTTP_RETURNED_ERROR)
      return std::set<long>{408, 429, 500, 502, 503, 504}.contains(http_status_);
    const std::set<CURLcode> broken{CURLE_PARTIAL_FILE,       CURLE_RECV_ERROR,  CURLE_SEND_ERROR,
                                    CURLE_OPERATION_TIMEDOUT, CURLE_GOT_NOTHING, CURLE_HTTP2,
                                    CURLE_COULDNT_CONNECT,    CURLE_RANGE_ERROR, CURLE_HTTP2_STREAM,
                                    CURLE_SSL_CONNECT_ERROR};
    return reached_ && broken.contains(code_);
  }

  [[nodiscard]] std::string failure() const {
    if (code_ != CURLE_HTTP_RETURNED_ERROR) return curl_easy_strerror(code_);
    return fmt::format("the server answered with HTTP status {}", http_status_);
  }

  // From the server's Retry-After, or else 0.
  [[nodiscard]] std::chrono::seconds pause_asked() const {
    curl_off_t seconds = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RETRY_AFTER, &seconds);
    return std::min(std::chrono::seconds(seconds), kLongestPause);
  }

  [[nodiscard]] const std::string& contents() const { return contents_; }

 private:
  static size_t receive(char* bytes, size_t /*size*/, size_t count, void* state) {
    auto& self = *static_cast<Transfer*>(state);
    if (self.contents_.size() + count > limits::kUnpackedBytes) return 0;
    self.contents_.append(bytes, count);
    curl_off_t rest = 0;
    curl_easy_getinfo(self.handle_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &rest);
    if (rest > 0)
      self.execution_.report(self.stage_, static_cast<double>(self.contents_.size()) /
                                              static_cast<double>(self.resumed_at_ + rest));
    return count;
  }

  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
  std::string stage_;
  const Execution& execution_;
  std::string contents_;
  curl_off_t resumed_at_ = 0;
  CURLcode code_ = CURLE_OK;
  long http_status_ = 0;
  bool reached_ = false;
};

}  // namespace

void download(const std::string& url, std::string_view sha256, const std::filesystem::path& path,
              const Execution& execution, std::chrono::milliseconds first_pause) {
  Transfer transfer(url, "downloading " + path.filename().string(), execution);
  size_t furthest = 0;
  int vain_tries = 0;
  while (!transfer.fetch_rest()) {
    vain_tries = transfer.contents().size() > furthest ? 0 : vain_tries + 1;
    furthest = std::max(furthest, transfer.contents().size());
    if (!transfer.failure_may_pass() || vain_tries == kMostVainTries)
      refuse("cannot download {}: {}", url, transfer.failure());
    std::this_thread::sleep_for(std::max<std::chrono::milliseconds>(first_pause * (1 << vain_tries),
                                                                    transfer.pause_asked()));
  }

  const std::string& contents = transfer.contents();
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(contents.data()), contents.size(), digest.data());
  const std::string found = fmt::format("{:02x}", fmt::join(digest, ""));
  if (found != sha256) refuse("{} has the SHA-256 checksum {}, expected {}", url, found, sha256);
  write_file(path, contents);
}

}  // namespace phdim
