#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "kernel/loader/syscalls.h"
#include "support/descriptor.h"
#include "support/files.h"

namespace bpftrim {

/// Messages between bpftrim and a guest, which take turns.
///
/// The serial port is the one device that every stock kernel drives without modules, but it moves a byte at a time. So
/// it carries only a message's length, and the message goes through a window of shared memory: a PCI device that the
/// guest maps through sysfs, with no driver. Without the window, or if a message does not fit, the port carries all.
class Channel {
 public:
  static constexpr std::size_t kWindowSize = std::size_t{64} << 20;

  /// Called at least every 100 ms while the channel waits. It throws to give up.
  using Watchdog = std::function<void()>;

  explicit Channel(Descriptor port);

  /// Both ends must start to use the window between the same two messages.
  void use_window(const Descriptor& memory);

  /// These throw EnvironmentError if the other end is gone.
  void send(ByteView message, const Watchdog& watchdog);
  Bytes receive(const Watchdog& watchdog, const JobProgress& progress = {});
  /// Tells the other end, while that waits for a message, which program this one is at.
  void send_progress(std::uint32_t program, const Watchdog& watchdog) const;

 private:
  [[nodiscard]] std::uint8_t* window() const { return static_cast<std::uint8_t*>(window_->start()); }
  [[nodiscard]] bool fits_window(std::size_t size) const { return window_ && size <= kWindowSize; }
  void await(short event, const Watchdog& watchdog) const;
  void write(ByteView bytes, const Watchdog& watchdog) const;
  void read(std::span<std::uint8_t> bytes, const Watchdog& watchdog) const;

  Descriptor port_;
  bool is_socket_ = false;
  std::optional<Mapping> window_;
};

}  // namespace bpftrim
