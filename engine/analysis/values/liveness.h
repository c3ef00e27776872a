#pragma once

#include <array>
#include <memory>
#include <vector>

#include "bpf/typed_code.h"

namespace bpftrim {

/// What the rest of a run depends on.
struct Live {
  /// A register that is read at all has at least one live bit.
  std::array<std::uint64_t, kRegisterCount> bits{};
  StackSet stack;
  /// What a verifier may need to know the value of: it reaches a branch, an address, a size or the return value.
  RegSet checked = 0;
  /// Those of them that get there through an operation on all 64 bits.
  RegSet checked_wide = 0;
  StackSet checked_stack;
  /// Keys that may be those of an array lookup. A recent verifier skips the null branch where it knows the key.
  StackSet array_keys;

  bool operator==(const Live&) const = default;
  [[nodiscard]] bool has(Reg reg) const { return bits[reg] != 0; }
  [[nodiscard]] RegSet registers() const;
  void add(const Live& other);
  /// Turns what is live after an instruction into what is live before it.
  void step_back(const Insn& insn, const Footprint& footprint);
};

class Liveness {
 public:
  /// `code` must outlive it.
  explicit Liveness(const TypedCode& code);
  /// Keeps what still holds of the liveness of the version from which `code` was made. The result is the same.
  Liveness(const TypedCode& code, const Liveness& earlier);

  [[nodiscard]] const Live& before(Position at) const { return point(at, 0); }
  /// After a jump, this covers both of its edges.
  [[nodiscard]] const Live& after(Position at) const { return point(at, 1); }

  /// Counts the versions that led to this one.
  [[nodiscard]] int generation() const { return generation_; }
  /// The generation in which the lines of a reachable segment, or what is live after them, last changed.
  [[nodiscard]] int last_change_of(SegmentId id) const { return segments_[id]->generation; }

 private:
  struct SegmentLiveness {
    std::shared_ptr<const SegmentFootprints> footprints;
    /// Before each line, and after the last.
    std::vector<Live> points;
    int generation = 0;
  };

  [[nodiscard]] const Live& point(Position at, std::size_t offset) const {
    static constexpr Live kNothing;
    const SegmentId id = code_.segments().at(at);
    return segments_[id] ? segments_[id]->points[at - code_.segments()[id].begin + offset] : kNothing;
  }
  void solve(const Liveness* earlier);
  [[nodiscard]] bool is_left_as_before(BlockId id, const FlowStage& stage, const Liveness& earlier) const;
  void solve_loop(const FlowStage& stage);
  void run_block(const Block& block, const Live& after);

  const TypedCode& code_;
  std::vector<std::shared_ptr<const SegmentLiveness>> segments_;
  int generation_ = 0;
};

}  // namespace bpftrim
