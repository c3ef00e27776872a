#pragma once

#include <unistd.h>

#include <utility>

#include "support/files.h"

namespace bpftrim {

/// Owns a file descriptor. A negative number stands for none.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (fd_ >= 0) ::close(fd_);
  }

  [[nodiscard]] int get() const { return fd_; }
  [[nodiscard]] std::string path() const { return "/proc/self/fd/" + std::to_string(fd_); }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_;
};

/// A file without a name, which nothing can leave behind, for programs and libraries that take only paths.
class MemoryFile : public Descriptor {
 public:
  /// Zeros follow the content up to `size`. Throws EnvironmentError.
  explicit MemoryFile(ByteView content = {}, std::size_t size = 0);
};

}  // namespace bpftrim
