#include "phdim/study/file_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <fstream>
#include <mutex>
#include <sstream>
#include <vector>

#include "phdim/core/error.hpp"

namespace phdim {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds kHeartbeat{15};
// Allows for NFS, which caches a file's time for up to a minute, and for clocks that differ.
constexpr std::chrono::minutes kSilenceOfTheDead{3};

// Lustre mounted with noflock gives ENOSYS, or in some versions EINVAL. NFS without its lock
// service gives ENOLCK.
bool means_no_locks(int error) {
  return error == ENOSYS || error == EINVAL || error == ENOLCK || error == EOPNOTSUPP;
}

struct Holder {
  pid_t id = 0;
  std::string host;

  static Holder this_process() {
    std::array<char, 256> host{};
    gethostname(host.data(), host.size() - 1);
    return {getpid(), host.data()};
  }
  [[nodiscard]] std::string name() const { return fmt::format("{}@{}", id, host); }
};

// A claim's file is named ROLE-ID@HOST.
struct Claimant {
  Claim::Role role;
  Holder holder;
  fs::path path;
};

std::vector<Claimant> living_claimants(const fs::path& claims) {
  std::vector<Claimant> living;
  std::error_code gone;
  for (const fs::directory_entry& entry : fs::directory_iterator(claims, gone)) {
    std::istringstream name(entry.path().filename().string());
    int role = 0;
    char sign = 0;
    Holder holder;
    name >> role >> sign >> holder.id >> sign >> holder.host;
    const auto heard = entry.last_write_time(gone);
    if (!name || gone) continue;
    const bool lives = holder.host == Holder::this_process().host
                           ? kill(holder.id, 0) == 0 || errno == EPERM
                           : fs::file_time_type::clock::now() - heard < kSilenceOfTheDead;
    if (lives) living.push_back({static_cast<Claim::Role>(role), holder, entry.path()});
  }
  return living;
}

bool clash(Claim::Role first, Claim::Role second) {
  if (first == Claim::Role::kStudy || second == Claim::Role::kStudy) return true;
  return first == Claim::Role::kReport && second == Claim::Role::kReport;
}

void beat(const std::stop_token& stop, const fs::path& path) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleep;
  while (!sleep.wait_for(lock, stop, kHeartbeat, [&] { return stop.stop_requested(); }))
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
}

}  // namespace

FileLock::FileLock(const fs::path& path, int command) {
  fs::create_directories(path.parent_path());
  file_ = Descriptor(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!file_.is_open()) fail_with_errno("cannot lock {}", path.string());
  struct flock whole {
    .l_type = F_WRLCK
  };
  if (TEMP_FAILURE_RETRY(fcntl(file_.get(), command, &whole)) == 0) return;
  if (errno == EAGAIN || errno == EACCES) {
    held_ = false;
  } else if (means_no_locks(errno)) {
    enforced_ = false;
    std::ofstream(path) << Holder::this_process().name();
  } else {
    fail_with_errno("cannot lock {}", path.string());
  }
}

FileLock::~FileLock() {
  if (enforced_ || !file_.is_open()) return;
  [[maybe_unused]] const int failed = ftruncate(file_.get(), 0);
}

std::optional<FileLock> FileLock::try_take(const fs::path& path) {
  FileLock lock(path, F_OFD_SETLK);
  return lock.held_ ? std::optional(std::move(lock)) : std::nullopt;
}

FileLock FileLock::wait_for(const fs::path& path) { return {path, F_OFD_SETLKW}; }

bool FileLock::is_held(const fs::path& path, const fs::path& claims) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file.is_open()) return false;
  struct flock whole {
    .l_type = F_RDLCK
  };
  if (fcntl(file.get(), F_OFD_GETLK, &whole) == 0) return whole.l_type != F_UNLCK;
  std::string holder;
  std::ifstream(path) >> holder;
  return !holder.empty() &&
         std::ranges::any_of(living_claimants(claims),
                             [&](const Claimant& other) { return other.holder.name() == holder; });
}

Claim::Claim(const fs::path& claims, Role role)
    : path_(claims / fmt::format("{}-{}", static_cast<int>(role), Holder::this_process().name())) {
  fs::create_directories(claims);
  if (!std::ofstream(path_)) fail_with_errno("cannot write {}", path_.string());
  for (const Claimant& other : living_claimants(claims)) {
    if (other.path == path_ || !clash(role, other.role)) continue;
    fs::remove(path_);
    refuse(
        "process {} on {} is working in this folder, and its file system has no locks, so they "
        "cannot share it. Wait for that process; if it is gone, remove {}",
        other.holder.id, other.holder.host, other.path.string());
  }
  heartbeat_ = std::jthread(beat, path_);
}

Claim::~Claim() { unlink(path_.c_str()); }

}  // namespace phdim
