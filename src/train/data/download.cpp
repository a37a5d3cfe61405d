#include "train/data/download.hpp"

#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "phdim/core/error.hpp"
#include "phdim/core/limits.hpp"
#include "phdim/io/file.hpp"

namespace phdim {
namespace {

struct Transfer {
  CURL* handle;
  std::string stage;
  const Execution& execution;
  std::string contents;

  static size_t receive(char* bytes, size_t /*size*/, size_t count, void* state) {
    auto& transfer = *static_cast<Transfer*>(state);
    if (transfer.contents.size() + count > limits::kUnpackedBytes) return 0;
    transfer.contents.append(bytes, count);
    curl_off_t length = 0;
    curl_easy_getinfo(transfer.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    if (length > 0)
      transfer.execution.report(transfer.stage, static_cast<double>(transfer.contents.size()) /
                                                    static_cast<double>(length));
    return count;
  }
};

}  // namespace

void download(const std::string& url, std::string_view sha256, const std::filesystem::path& path,
              const Execution& execution) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(),
                                                                 curl_easy_cleanup);
  Transfer transfer{curl.get(), "downloading " + path.filename().string(), execution, {}};
  curl_easy_setopt(curl.get(), CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl.get(), CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 20L);
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_LIMIT, 100L);  // bytes a second ...
  curl_easy_setopt(curl.get(), CURLOPT_LOW_SPEED_TIME, 60L);    // ... for this long is a stall
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, Transfer::receive);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &transfer);
  if (const CURLcode code = curl_easy_perform(curl.get()); code != CURLE_OK)
    refuse("cannot download {}: {}", url, curl_easy_strerror(code));

  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(transfer.contents.data()), transfer.contents.size(),
         digest.data());
  const std::string found = fmt::format("{:02x}", fmt::join(digest, ""));
  if (found != sha256) refuse("{} has the SHA-256 checksum {}, expected {}", url, found, sha256);
  write_file(path, transfer.contents);
}

}  // namespace phdim
