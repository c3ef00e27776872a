#pragma once

#include <filesystem>

#include "driver/input.h"
#include "driver/watch/live/live_program.h"

namespace bpftrim {

/// How the user names an attached program. The hook and the program may be empty if only one fits.
struct WatchTarget {
  std::string interface;
  std::string hook;
  std::string program;
  /// A folder in a BPF file system.
  std::filesystem::path pins = "/sys/fs/bpf/bpftrim";
};

/// The place of one attached program, held by one process at a time.
///
/// While another program is attached there, pins keep the original alive and say which programs stand in for it. They
/// outlast a kill, and the next `AttachPoint` puts the original back first.
class AttachPoint {
 public:
  /// Throws InputError unless the target names one attached program, by the name of one of the input's.
  AttachPoint(const Input& input, const WatchTarget& target);
  AttachPoint(const AttachPoint&) = delete;
  AttachPoint& operator=(const AttachPoint&) = delete;
  /// Puts the original back, or else leaves the pins.
  ~AttachPoint();

  /// An index into the input's functions.
  [[nodiscard]] std::size_t program() const { return program_; }
  [[nodiscard]] const std::string& hook() const { return hook_; }
  [[nodiscard]] const LiveProgram& original() const { return *original_; }
  [[nodiscard]] const LiveProgram& occupant() const { return stand_in_ ? *stand_in_ : *original_; }
  /// The id of the program that a killed process had left there, or zero.
  [[nodiscard]] std::uint32_t orphan_id() const { return orphan_id_; }

  /// Throws EnvironmentError if someone else has replaced or detached what was put there.
  void require_unchanged() const;
  void put(const LiveProgram& next);
  void restore();

 private:
  void find(const Input& input, const WatchTarget& target);
  void lock(const std::filesystem::path& pins, const std::string& program);
  void take_over();
  [[nodiscard]] std::optional<Attachment> attachment() const;
  [[nodiscard]] std::filesystem::path pin_of(const LiveProgram& stand_in) const;
  void remove_pins() const;

  int interface_ = 0;
  std::string hook_;
  std::size_t program_ = 0;
  std::filesystem::path folder_;
  Descriptor lock_;
  std::optional<LiveProgram> original_;
  std::optional<LiveProgram> stand_in_;
  std::uint32_t orphan_id_ = 0;
};

}  // namespace bpftrim
