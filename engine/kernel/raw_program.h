#pragma once

#include <cstdint>
#include <vector>

#include "bpf/insn.h"
#include "kernel/kernel.h"
#include "kernel/loader/job.h"
#include "support/descriptor.h"

namespace bpftrim {

enum class RawType : std::uint8_t {
  /// Reads and writes its packet directly, which is the way to get 64 bits out. A packet has at least 14 bytes.
  Xdp,
  /// Has LD_ABS and LD_IND, which see the packet from behind its 14-byte Ethernet header.
  Socket,
  /// Has the helpers that write to a packet.
  Tc,
};

/// Bare instructions, without references, in this machine's kernel.
class RawProgram {
 public:
  /// A refusal is no error: see `verdict`. Requires that there is no `encoding_problem`. A wide load of an
  /// index of `maps` stands for that map, which starts empty.
  RawProgram(RawType type, CodeView code, const std::vector<MapSpec>& maps = {});
  /// Encoded instructions, which may hold several functions.
  RawProgram(RawType type, ByteView encoded, const std::vector<MapSpec>& maps = {});

  [[nodiscard]] const LoadResult& verdict() const { return verdict_; }

  /// These throw EnvironmentError, with the verifier's complaint, if the program did not load.
  [[nodiscard]] TestOutput run(const TestInput& input) const;
  /// The mean time of a run, the kernel's loop included. Each run sees the packet as the last one left it.
  [[nodiscard]] std::uint32_t nanoseconds(const TestInput& input, int repetitions) const;

 private:
  [[nodiscard]] const Descriptor& loaded() const;

  LoadResult verdict_;
  Descriptor program_;
};

}  // namespace bpftrim
