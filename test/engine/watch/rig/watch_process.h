#pragma once

#include <sys/mman.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "support/descriptor.h"

// What the drills share.

namespace bpftrim {

/// Throws EnvironmentError unless it holds.
void require_that(bool holds, const std::string& expectation);
void require_guest();

/// A child that ends with this process.
pid_t start_child(const std::function<void()>& work);

/// In memory that later children share.
template <class Value>
Value& make_shared_with_children() {
  return *new (::mmap(nullptr, sizeof(Value), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Value{};
}

/// With a `protocol` of zero it only sends. It waits 10 s for a packet.
Descriptor packet_socket(const char* interface, std::uint16_t protocol);

/// `bpftrim watch --json`.
class WatchProcess {
 public:
  explicit WatchProcess(std::vector<std::string> words);

  /// Waits for a cycle whose line is printed from now on, and is as wanted. It gets the number of those before it.
  void await(const std::function<bool(const std::string& line, int cycles)>& is_wanted);
  /// Waits for a cycle that begins from now on, changes nothing, and finds exactly these of `oracle.c`'s tables armed.
  void await_calm(const std::vector<std::string>& tables);

  void signal(int number) const;
  /// The exit code, or 128 plus the signal.
  int wait();
  [[nodiscard]] int swaps() const { return swaps_; }

 private:
  std::optional<std::string> next_line();

  pid_t pid_ = 0;
  Descriptor output_;
  std::string pending_;
  std::string last_;
  int swaps_ = 0;
};

inline bool has_text(const std::string& line, const std::string& text) { return line.find(text) != std::string::npos; }

}  // namespace bpftrim
