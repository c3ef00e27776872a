#pragma once

#include <array>
#include <functional>

#include "driver/watch/live/live_program.h"

namespace bpftrim {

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
