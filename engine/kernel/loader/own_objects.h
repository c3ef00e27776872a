#pragma once

#include "kernel/loader/patching.h"

namespace bpftrim {

/// The addresses of some of this process's own objects in the kernel, for tracing programs to read. All but `zeros`
/// stay the same from trial to trial. Everything here throws Refusal if the kernel does not give an address.
class OwnObjects {
 public:
  OwnObjects();

  /// Of the calling thread.
  [[nodiscard]] std::uint64_t task() const;
  /// Of this process's executable.
  [[nodiscard]] std::uint64_t file() const;
  [[nodiscard]] std::uint64_t inode() const;
  /// The `struct socket` and the `struct sock` of a TCP socket. Where this process may make a network namespace, it is
  /// connected to itself in there.
  [[nodiscard]] std::uint64_t socket() const;
  [[nodiscard]] std::uint64_t sock() const;
  /// Some pages of zeros, which last as long as this object.
  [[nodiscard]] std::uint64_t zeros() const;

 private:
  /// Reads a word of the kernel, and returns the words of the map.
  [[nodiscard]] std::vector<std::uint64_t> peek(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t pointer_at(std::uint64_t address) const;
  [[nodiscard]] std::uint64_t member(std::uint64_t address, const char* type, const char* name) const;
  [[nodiscard]] std::uint64_t file_of(const Descriptor& descriptor) const;

  WordMap map_;
  Descriptor reader_;
};

}  // namespace bpftrim
