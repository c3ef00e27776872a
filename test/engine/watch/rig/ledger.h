#pragma once

#include <array>
#include <atomic>

#include "include/bpftrim/guard.h"
#include "watch/fixtures/question.h"
#include "watch/rig/stage.h"

namespace bpftrim {

/// Memory that the process which updates shares with the one which sends.
///
/// Each entry of each table goes through versions 1, 2, 3 and so on. An answer is stale unless it is that of a version
/// from the last one whose update had returned before the packet left, to the last that had begun when it was back.
struct Ledger {
  struct Entry {
    std::atomic<std::uint32_t> begun;
    std::atomic<std::uint32_t> done;
  };

  std::array<std::array<Entry, QUESTION_KEYS>, QUESTION_TABLES> entries;
  /// Every other packet asks for this key.
  std::atomic<std::uint32_t> focus;
  std::atomic<std::uint64_t> packets;
  std::atomic<std::uint64_t> lost;
  std::atomic<std::uint64_t> stale;
};

constexpr std::uint32_t kLiveSalt = 77;

/// Sends questions over the veth pair, one at a time, and judges the answers.
[[noreturn]] void send_for_ever(Ledger& ledger);

/// The control plane.
class Updater {
 public:
  /// Gives every entry its first version, and `routes` many more entries.
  Updater(Ledger& ledger, const StagedObject& object, bpftrim_guard guard);

  /// Moves one entry on, and waits for packets that ask for it. Tables, keys and system calls take turns.
  void update();
  /// The same for an entry of `small`, by a program that is loaded for the purpose.
  [[nodiscard]] Descriptor update_by_stranger();
  [[nodiscard]] std::uint32_t count() const { return count_; }

 private:
  void move_on(std::size_t table, std::uint32_t key, const std::function<void(std::uint32_t value)>& write);
  void await_packets() const;
  void store(std::size_t table, std::uint32_t key, std::uint32_t value);
  int remove(std::size_t table, void* key);

  Ledger& ledger_;
  std::array<int, QUESTION_TABLES> maps_;
  bpftrim_guard guard_;
  std::uint32_t count_ = 0;
  std::uint32_t stores_ = 0;
  std::uint32_t removals_ = 0;
};

}  // namespace bpftrim
