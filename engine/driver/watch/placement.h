#pragma once

#include <filesystem>

#include "driver/input.h"
#include "driver/watch/live/attachment.h"
#include "support/error.h"

namespace bpftrim {

/// How the user names what is to be watched. The hook and the program may be empty if only one fits.
struct WatchTarget {
  std::string interface;
  std::string hook;
  std::string program;
  /// A folder in a BPF file system.
  std::filesystem::path pins = "/sys/fs/bpf/bpftrim";
  /// Merges the programs of a tc hook, however many are attached at the start.
  bool merges = false;
};

/// The last programs in one of a hook's lists.
struct ListEnd {
  Attachment::List list = Attachment::List::Xdp;
  std::size_t length = 0;
};

/// Where a generation is attached: in the place of one program, or in front of several. One process holds it at a
/// time. Failures throw EnvironmentError.
class Placement {
 public:
  Placement() = default;
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;
  /// Leaves the hook as it would be without `watch`, if it can.
  virtual ~Placement() = default;

  [[nodiscard]] virtual const std::string& hook() const = 0;
  /// The program that a generation replaces. Null if generations stand in front of programs.
  [[nodiscard]] virtual const LiveProgram* original() const = 0;
  /// The programs that the applications have there, in the order in which they run.
  [[nodiscard]] virtual std::vector<Attachment> attached() const = 0;
  /// The id of the program that a killed process had left there, or zero.
  [[nodiscard]] virtual std::uint32_t orphan_id() const = 0;

  /// `next` does the work of `members`, which are among the `attached`.
  virtual void put(const LiveProgram& next, ListEnd members) = 0;
  /// Whether what was put there is still where it belongs.
  [[nodiscard]] virtual bool is_placed_for(ListEnd members) const = 0;
  virtual void restore() = 0;
};

/// Throws InputError unless the target names one attached program, or one tc hook, by the names of the inputs'
/// programs. Unless the target says so, it merges only with `may_merge`.
std::unique_ptr<Placement> choose_placement(const std::vector<Input>& inputs, const WatchTarget& target,
                                            bool may_merge);

/// Undoes what a killed process has left on the target. Returns whether there was anything.
bool clear_placement(const std::vector<Input>& inputs, const WatchTarget& target);

class PlaceTaken : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

/// A folder below the pins for one place on one interface, which is locked for as long as this lives.
class PlaceLock {
 public:
  /// `what` is "program" or "hook". Throws PlaceTaken if another process has the lock.
  PlaceLock(const std::filesystem::path& pins, int interface, const std::string& place, std::string_view what);
  PlaceLock(const PlaceLock&) = delete;
  PlaceLock& operator=(const PlaceLock&) = delete;
  /// Removes the folder if it is empty.
  ~PlaceLock();

  static std::filesystem::path folder_of(const std::filesystem::path& pins, int interface, const std::string& place);
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path folder_;
  Descriptor lock_;
};

}  // namespace bpftrim
