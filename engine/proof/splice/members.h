#pragma once

#include <string>
#include <vector>

#include "elf/object.h"
#include "proof/splice/hook_rules.h"

namespace bpftrim {

/// A member of a chain, in its own object.
struct ChainProgram {
  std::size_t input = 0;
  std::string file;
  std::string name;
  /// For XDP, what its `XDP_RUN_CONFIG` says, or libxdp's defaults.
  std::uint32_t priority = 0;
  std::uint32_t chain_actions = 0;
  /// For XDP, whether it takes packets in fragments.
  bool takes_fragments = false;
};

struct ChainPrograms {
  /// In the order in which they run.
  std::vector<ChainProgram> members;
  /// Without its `chain_actions`.
  HookRule rule;
  /// Whether they may be `cgroup_skb` programs.
  bool may_be_for_packets = false;
  std::vector<std::string> notes;
};

/// Throws InputError unless each member names a program, and all fit the hook and each other.
ChainPrograms chain_programs(const std::vector<NamedObject>& inputs, const Fusion& fusion);

/// Whether the LSM hook of this name, such as "task_free", returns nothing on the kernels that have it.
bool is_void_lsm_hook(std::string_view name);

}  // namespace bpftrim
