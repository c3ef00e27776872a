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

// Debian 12's headers lack these.
constexpr auto kTcxIngress = static_cast<bpf_attach_type>(46);
constexpr auto kTcxEgress = static_cast<bpf_attach_type>(47);

/// How a program is loaded.
struct LoadType {
  std::uint32_t number = 0;
  /// For an extension: a program that it could extend, and the function that it replaces there.
  std::shared_ptr<const Descriptor> target;
  std::string function;
  /// Unset for the one that libbpf takes from the section's name.
  std::optional<bpf_attach_type> attach_type;
};

/// A program in the running kernel. Failures throw EnvironmentError.
struct LiveProgram {
  explicit LiveProgram(Descriptor program);
  /// Nothing if it is gone.
  static std::optional<LiveProgram> with_id(std::uint32_t id);

  /// The kernel keeps 15 characters of a name, and some loaders give none.
  [[nodiscard]] bool may_be_named(const std::string& function) const;

  /// What the tag leaves out: the id of the map and the offset in it, for each instruction that loads such an address.
  /// Nothing if the kernel hides them, as it does when it blinds constants.
  [[nodiscard]] std::optional<std::vector<std::pair<std::int32_t, std::int32_t>>> map_loads() const;

  Descriptor fd;
  std::uint32_t id = 0;
  /// The kernel does not tell what an extension extends, so whoever finds it there adds that.
  LoadType type;
  std::string name;
  /// A digest of its instructions as they were loaded, without their maps.
  std::array<std::uint8_t, BPF_TAG_SIZE> tag{};
  /// In the order in which the instructions first name them.
  std::vector<std::uint32_t> map_ids;
  bool is_bound_to_device = false;
  bool is_gpl_compatible = false;
};

/// Of all loaded programs. Throws EnvironmentError.
std::set<std::uint32_t> loaded_program_ids();

/// The `freplace` programs that are attached at the time of its making. Throws EnvironmentError.
class LiveExtensions {
 public:
  LiveExtensions();

  /// The name of one that may be attached to the program.
  [[nodiscard]] std::optional<std::string> of(const LiveProgram& program) const;

 private:
  /// By the id of the program that each extends. Before Linux 5.13 a link does not tell that, and it is zero.
  std::map<std::uint32_t, std::string> names_;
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
LoadedBeside load_beside(const Object& object, const std::string& program, const LoadType& type,
                         const LiveMaps& shared);

}  // namespace bpftrim
