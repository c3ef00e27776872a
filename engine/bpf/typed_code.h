#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "bpf/segments.h"
#include "bpf/types.h"

namespace bpftrim {

/// What a run of lines reads before it writes it, and what it may write.
struct Usage {
  RegSet read = 0;
  RegSet written = 0;
  StackSet stack_read;
  StackSet stack_written;

  /// Each of these goes on with more lines.
  void add(const Insn& insn, const Footprint& footprint);
  void add(const Usage& next);
};

/// What the lines of a segment touch. Versions of a function share the object for as long as it is right, so other
/// analyses can tell by its address that nothing has changed.
struct SegmentFootprints {
  std::vector<Footprint> lines;
  Usage usage;
  /// Whether any line has `Footprint::bounded` registers.
  bool has_bounded_use = false;
};

struct SegmentTypes {
  /// What the accessors of `TypedCode` count.
  struct Tally {
    int stack_depth = 0;
    int unset_register_reads = 0;
    int invalid_register_reads = 0;
    int stores_into_pointers = 0;
    int stores_into_spills = 0;
  };

  TypeState head;
  TypeState tail;
  std::shared_ptr<const SegmentFootprints> footprints;
  Tally tally;
  /// A stack byte for each read of one that may be unset.
  std::vector<int> unset_bytes_read;
};

/// A well-formed function body with the types at every point. It never changes, so threads may share it.
class TypedCode {
 public:
  TypedCode(Code code, std::shared_ptr<const Environment> environment);
  /// Types only the segments that are new, or that other types reach. Each line that `sources` finds in `earlier` must
  /// be the same there, but for the name of a label.
  TypedCode(Code code, const TypedCode& earlier, LineSources sources);

  [[nodiscard]] const Code& code() const { return code_; }
  [[nodiscard]] const Insn& operator[](Position at) const { return code_[at]; }
  [[nodiscard]] const Environment& environment() const { return *environment_; }
  [[nodiscard]] const std::shared_ptr<const Environment>& shared_environment() const { return environment_; }
  [[nodiscard]] const FlowGraph& graph() const { return graph_; }
  [[nodiscard]] const Segments& segments() const { return segments_; }
  /// Null if the segment cannot be reached.
  [[nodiscard]] const std::shared_ptr<const SegmentTypes>& types_of(SegmentId id) const { return types_[id]; }
  [[nodiscard]] bool is_reachable(Position at) const { return graph_[graph_.block_at(at)].rank.has_value(); }
  /// The types before a reachable instruction.
  [[nodiscard]] TypeState types_at(Position at) const;
  [[nodiscard]] const Footprint& footprint(Position at) const {
    static constexpr Footprint kNone;
    const SegmentId id = segments_.at(at);
    return types_[id] ? types_[id]->footprints->lines[at - segments_[id].begin] : kNone;
  }
  /// Of reachable lines that run one after the other.
  [[nodiscard]] Usage usage_of(Position begin, Position end) const;

  /// The bytes of stack that it is seen to use.
  [[nodiscard]] int stack_depth() const { return tally_.stack_depth; }
  /// How many reads may be of a register that was not written, and the same for each stack byte.
  [[nodiscard]] int unset_register_reads() const { return tally_.unset_register_reads; }
  [[nodiscard]] const std::array<int, kStackSize>& unset_stack_reads() const { return unset_stack_reads_; }
  /// How many reads are of a register that no path has written.
  [[nodiscard]] int invalid_register_reads() const { return tally_.invalid_register_reads; }
  /// How many stores of fewer than 8 bytes may hit a spilled pointer, and how many a spill of any kind.
  [[nodiscard]] int stores_into_pointers() const { return tally_.stores_into_pointers; }
  [[nodiscard]] int stores_into_spills() const { return tally_.stores_into_spills; }

 private:
  void find_types(const TypedCode* earlier);
  [[nodiscard]] bool is_entered_as_before(BlockId id, const FlowStage& stage, const TypedCode& earlier) const;
  [[nodiscard]] std::optional<TypeState> types_entering(BlockId id, const FlowStage& stage) const;
  void type_loop(const FlowStage& stage);
  void type_block(BlockId id, const TypeState& head);
  [[nodiscard]] std::shared_ptr<const SegmentTypes> typed(SegmentId id, const TypeState& head) const;

  Code code_;
  std::shared_ptr<const Environment> environment_;
  FlowGraph graph_;
  Segments segments_;
  std::vector<std::shared_ptr<const SegmentTypes>> types_;
  SegmentTypes::Tally tally_;
  std::array<int, kStackSize> unset_stack_reads_{};
};

}  // namespace bpftrim
