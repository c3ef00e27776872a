#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bpf/flow.h"
#include "bpf/types.h"

namespace bpftrim {

/// A well-formed function body with the types at every point. It never changes, so threads may share it.
class TypedCode {
 public:
  TypedCode(Code code, std::shared_ptr<const Environment> environment);

  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] const Insn& operator[](Position at) const { return code_[at]; }
  [[nodiscard]] const Environment& environment() const { return *environment_; }
  [[nodiscard]] const std::shared_ptr<const Environment>& shared_environment() const { return environment_; }
  [[nodiscard]] const FlowGraph& graph() const { return graph_; }
  [[nodiscard]] bool is_reachable(Position at) const { return heads_[graph_.block_at(at)].has_value(); }
  /// The types before a reachable instruction.
  [[nodiscard]] TypeState types_at(Position at) const;
  [[nodiscard]] const Footprint& footprint(Position at) const { return footprints_[at]; }

  /// The bytes of stack that it is seen to use.
  [[nodiscard]] int stack_depth() const { return stack_depth_; }
  /// How many reads may be of a register that was not written, and the same for each stack byte.
  [[nodiscard]] int unset_register_reads() const { return unset_register_reads_; }
  [[nodiscard]] const std::array<int, kStackSize>& unset_stack_reads() const { return unset_stack_reads_; }
  /// How many reads are of a register that no path has written.
  [[nodiscard]] int invalid_register_reads() const { return invalid_register_reads_; }
  /// How many stores of fewer than 8 bytes may hit a spilled pointer, and how many a spill of any kind.
  [[nodiscard]] int stores_into_pointers() const { return stores_into_pointers_; }
  [[nodiscard]] int stores_into_spills() const { return stores_into_spills_; }

 private:
  void survey(const Block& block, TypeState types);

  Code code_;
  std::shared_ptr<const Environment> environment_;
  FlowGraph graph_;
  std::vector<std::optional<TypeState>> heads_;
  std::vector<Footprint> footprints_;
  int stack_depth_ = 0;
  int unset_register_reads_ = 0;
  int invalid_register_reads_ = 0;
  int stores_into_pointers_ = 0;
  int stores_into_spills_ = 0;
  std::array<int, kStackSize> unset_stack_reads_{};
};

}  // namespace bpftrim
