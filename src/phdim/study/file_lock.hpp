// Keeps two processes from doing the same work.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <thread>

#include "phdim/core/pages.hpp"

namespace phdim {

// A lock of the open file, not of the process: children hold it too, and NFS honours it. It ends
// with the last process that holds it, however that ends.
//
// Where the file system has no locks it always succeeds, and only names its holder in the file. A
// Claim then keeps processes apart.
class FileLock {
 public:
  static std::optional<FileLock> try_take(const std::filesystem::path& path);
  static FileLock wait_for(const std::filesystem::path& path);
  // `claims` is the folder of the Claims.
  static bool is_held(const std::filesystem::path& path, const std::filesystem::path& claims);

  FileLock(FileLock&&) = default;
  FileLock& operator=(FileLock&&) = delete;
  ~FileLock();

  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] bool is_enforced() const { return enforced_; }

 private:
  FileLock(const std::filesystem::path& path, int command);

  Descriptor file_;
  bool held_ = true;
  bool enforced_ = true;
};

// Says that this process works in a folder whose file system has no locks. Each process makes its
// own file and only then looks for others, so two that clash can never both go on.
class Claim {
 public:
  enum class Role : uint8_t {
    kStudy,   // may do any run, and so clashes with all
    kReport,  // clashes with another report too
    kShare,   // has runs that no other has, as a task of a job array does
  };

  // Refuses if a living process has a claim that clashes.
  Claim(const std::filesystem::path& claims, Role role);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

 private:
  std::filesystem::path path_;
  std::jthread heartbeat_;  // shows other machines that this process lives
};

}  // namespace phdim
