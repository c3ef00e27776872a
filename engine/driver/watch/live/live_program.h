#pragma once

#include <array>
#include <functional>
#include <optional>

#include "driver/watch/live/live_map.h"
#include "elf/object.h"

namespace bpftrim {

/// What the kernel has counted of a program's runs, while its statistics were on.
struct RunCounters {
  std::uint64_t runs = 0;
  std::uint64_t nanoseconds = 0;
  /// Runs that it left out, because one was under way on the same CPU.
  std::uint64_t skipped = 0;
};

RunCounters read_counters(const Descriptor& program);

/// A program in the running kernel. Failures throw EnvironmentError.
struct LiveProgram {
  explicit LiveProgram(Descriptor program);
  /// Nothing if it is gone.
  static std::optional<LiveProgram> with_id(std::uint32_t id);

  /// The kernel keeps 15 characters of a name, and some loaders give none.
  [[nodiscard]] bool may_be_named(const std::string& function) const;
  /// The name of an `freplace` program that may be attached to it.
  [[nodiscard]] std::optional<std::string> extension() const;

  Descriptor fd;
  std::uint32_t id = 0;
  std::uint32_t type = 0;
  std::string name;
  /// A digest of its instructions as they were loaded, without their maps.
  std::array<std::uint8_t, BPF_TAG_SIZE> tag{};
  /// In the order in which the instructions first name them.
  std::vector<std::uint32_t> map_ids;
  bool is_bound_to_device = false;
};

/// All links of the running kernel. Throws EnvironmentError.
void for_each_link(const std::function<void(Descriptor, const bpf_link_info&)>& visit);

/// One program of an object, loaded beside another.
struct LoadedBeside {
  /// Unset if it was refused, for the `refusal`.
  std::optional<LiveProgram> program;
  std::string refusal;
  /// Those that specialization added, and that were not among the shared ones.
  LiveMaps own_maps;
};

/// Loads `program` on the maps in `shared`. It writes to none of them, pins nothing, and makes no other map of the
/// compiled object.
LoadedBeside load_beside(const Object& object, const std::string& program, std::uint32_t type, const LiveMaps& shared);

constexpr std::array<std::string_view, 3> kWatchedHooks{"xdp", "tc-ingress", "tc-egress"};

/// A program on an interface: by netlink, by a link, as a tc filter or in tcx.
struct Attachment {
  std::uint32_t program_id = 0;
  /// Puts `next` in the place of `old`, so that each packet meets one of them. Throws EnvironmentError.
  std::function<void(const LiveProgram& old, const LiveProgram& next)> replace;
};

/// What is attached now. `hook` is one of `kWatchedHooks`.
std::vector<Attachment> list_attachments(int interface, std::string_view hook);

}  // namespace bpftrim
