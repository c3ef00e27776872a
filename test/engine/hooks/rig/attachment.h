#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "support/descriptor.h"

struct bpf_object;
struct bpf_program;

namespace bpftrim {

/// The index of the loopback device, in every network namespace.
constexpr int kLoopback = 1;

/// The one program of each object, attached in the order given for as long as this lives.
class AttachedChain {
 public:
  /// `place` starts with the hook: xdp, tc, tcx, cgroup, tracepoint or lsm. For tc and tcx it ends in the direction.
  /// Network hooks are those of the loopback device. Several XDP programs go under libxdp's dispatcher, and one alone
  /// directly on the device. Maps named `script` become the given one.
  AttachedChain(std::string_view place, const std::vector<std::string_view>& files, const Descriptor& script);

 private:
  /// Runs its steps last to first, also when the constructor throws.
  struct Undoing : std::vector<std::function<void()>> {
    ~Undoing();
  };

  void attach_xdp(const std::vector<bpf_object*>& objects);
  void attach_tc(const std::vector<bpf_object*>& objects, bool is_egress);
  void link(bpf_object* object, std::string_view place);

  Undoing undo_;
};

/// Loads an object that has one program.
bpf_program* loaded_program(bpf_object* object);

}  // namespace bpftrim
