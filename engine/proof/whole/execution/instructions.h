#pragma once

#include "proof/whole/execution/helper_calls.h"

namespace bpftrim {

/// The machine of bpf/semantics.h over merged paths. It runs every instruction that does not move control.
class Instructions {
 public:
  using Word = Term;

  explicit Instructions(Paths& paths) : paths_(paths), d_(paths.d), memory_(paths), calls_(paths, memory_) {}

  /// Gives the state its registers and its frame at the program's entry.
  void enter();
  Term push_frame() { return memory_.push_frame(); }
  void run(const Insn& insn);
  /// The condition under which an `Op::Branch` is taken.
  Term jumps(const Insn& branch);
  /// Runs an `Op::LoadPacket`, and gives the condition under which it leaves the function instead.
  Term load_packet(const Insn& insn);
  /// Shows those of a call's arguments that a replacement of the function, or a tracer on it, would be given.
  void announce(std::size_t callee, RegSet arguments);
  /// After a call of a global function: lets a replacement of it do what it could. `given` are the registers of the
  /// call.
  void allow_for_replacement(std::size_t callee, std::span<const Term> given);
  /// Forgets the registers that a call does not keep.
  void clobber_arguments();
  /// The value of a register that has not been written.
  Term unset();

  Term constant(std::uint64_t value) { return d_.constant(value); }
  Term apply(Prim prim, Term a, Term b) { return d_.apply(prim, a, b); }
  Term select(Term condition, Term a, Term b) { return d_.select(condition, a, b); }
  Term get(Reg reg);
  void set(Reg reg, Term value) { paths_.state.regs[reg] = value; }
  Term load(Term address, int size);
  void store(Term address, int size, Term value);

 private:
  [[nodiscard]] const LinkTarget& target() const { return paths_.setting.build->target(paths_.function, insn_); }
  [[nodiscard]] RefKind reference_kind() const;
  /// What a loader writes in the place of `compiled`.
  Term relocated(std::int64_t compiled);
  Term with_relocated_offset(Term address);
  Term referenced_constant();
  /// Whether a loader may give the access another width.
  [[nodiscard]] bool may_be_resized() const;
  [[nodiscard]] bool has_placeholder() const;
  /// What an application writes in the place of the immediate.
  Term patched_placeholder();
  /// The second one, as a loader and an application leave it.
  Term operand();
  /// Zero unless the two buffers share bytes of the stack. Otherwise it tells how they lie to each other.
  Term overlap_on_stack(Term first, std::uint64_t first_size, Term second, std::uint64_t second_size);
  /// The JIT for PowerPC takes one more bit of a shift's count than the ISA does.
  void run_unmasked_shift();
  void run_atomic();

  Paths& paths_;
  Diagrams& d_;
  AddressSpace memory_;
  HelperCalls calls_;
  Insn insn_;
};

}  // namespace bpftrim
