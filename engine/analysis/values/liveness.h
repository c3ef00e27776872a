#pragma once

#include <array>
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
  explicit Liveness(const TypedCode& code);

  [[nodiscard]] const Live& before(Position at) const { return before_[at]; }
  /// After a jump, this covers both of its edges.
  [[nodiscard]] Live after(Position at) const;

 private:
  const TypedCode& code_;
  std::vector<Live> before_;
};

}  // namespace bpftrim
