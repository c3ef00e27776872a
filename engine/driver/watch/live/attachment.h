#pragma once

#include "driver/watch/live/live_program.h"

namespace bpftrim {

constexpr std::array<std::string_view, 3> kWatchedHooks{"xdp", "tc-ingress", "tc-egress"};
/// Of a program that stands in front of others, and of its tc filter.
constexpr const char* kMergedName = "bpftrim_merged";

/// A program on an interface, or a tc filter that is none. Its functions throw EnvironmentError.
struct Attachment {
  enum class List : std::uint8_t {
    Xdp,
    Tcx,
    Filters,       ///< Those of tc's chain 0, where each packet starts. They run after tcx.
    OtherFilters,  ///< Those of its other chains.
  };

  /// Zero if it is no program.
  std::uint32_t program_id = 0;
  List list = List::Xdp;
  /// Puts `next` in the place of `old`, so that each packet meets one of them.
  std::function<void(const LiveProgram& old, const LiveProgram& next)> replace;
  /// Set for a program under libxdp's dispatcher.
  std::optional<LoadType> as_extension;

  /// For a filter, such as "the flower filter of priority 3".
  std::string label;
  /// Why no merged program can do its work, if it is a filter that does more than run its program on every packet.
  std::string obstacle;
  /// Attaches a program right before this one, and returns the link if there is one. Unset if that cannot be done.
  std::function<Descriptor(const LiveProgram& front)> add_in_front;
  /// Set only for a filter that `add_in_front` has made, in this process or in another.
  std::function<void()> remove;

  /// Nothing if it is none, or is gone.
  [[nodiscard]] std::optional<LiveProgram> program() const;
};

/// What is attached now, in the order in which it runs. `hook` is one of `kWatchedHooks`.
std::vector<Attachment> list_attachments(int interface, std::string_view hook);

// The parts of that.

std::vector<Attachment> list_tc_filters(int interface, bool is_egress);

/// The XDP program of an interface. Its id is zero if there is none.
struct XdpProgram {
  std::uint32_t id = 0;
  /// XDP_FLAGS_DRV_MODE or XDP_FLAGS_SKB_MODE.
  std::uint32_t mode = 0;
};
XdpProgram query_xdp(int interface);
/// Returns zero or a negative errno value.
int swap_xdp(int interface, std::uint32_t mode, const LiveProgram& old, const Descriptor& next);
/// The programs under libxdp's dispatcher. Empty if the interface has none.
std::vector<Attachment> list_dispatched(int interface);

}  // namespace bpftrim
